#pragma once

// A convolution of about 1 ms on two threads, whose backward passes are slowed by the percentage in
// $SLOWDOWN. With STALL=spin:200 or sleep:200, all of that falls on one execution in 200, at random. It also
// has the faults of planted_aging.hpp.

#include <cstdlib>
#include <memory>
#include <random>
#include <thread>

#include "base/stopwatch.hpp"
#include "benchmarks/planted_aging.hpp"
#include "kernels/step.hpp"

namespace backlash {

inline constexpr const char* planted_case = "conv:mb2ic64ih32oc64kh3ph1";

inline Named<std::function<void()>> planted_passes() {
    const char* given = std::getenv("STALL");
    const std::string stall = given != nullptr && *given != 0 ? given : "spin:1";
    const double one_in = std::atof(stall.substr(stall.find(':') + 1).c_str());
    const auto random = std::make_shared<std::mt19937>(std::random_device()());
    const auto step = std::make_shared<kernels::Step>(parse_case(planted_case));
    step->first_run();
    Named<std::function<void()>> passes;
    for (const std::string& name : step->plan().names()) {
        const double share = name != pass::fwd ? planted_number("SLOWDOWN") / 100 : 0;
        // In proportion to the executions, so that the size is known whatever the machine's speed. A stall
        // goes by a slowly rising floor of their times, or it would multiply a neighbour's burst.
        passes[name] = [step, share, leaks = name == pass::bwd_weights, one_in, random,
                        sleeps = stall.starts_with("sleep"), routine = step->routine(name),
                        usual_ms = 1e9]() mutable {
            const Stopwatch watch;
            routine.execute();
            if (leaks) leak_for_a_step();
            for (const double until = watch.ms() * (1 + decay_so_far()); watch.ms() < until;) {
            }
            const double ms = watch.ms();
            usual_ms = std::min(ms, usual_ms * 1.05);
            if (!std::bernoulli_distribution(1 / one_in)(*random)) return;
            const double lost_ms = share * (one_in > 1 ? one_in * usual_ms : ms);
            if (sleeps) std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(lost_ms));
            while (watch.ms() < ms + lost_ms) {
            }
        };
    }
    return passes;
}

}  // namespace backlash
