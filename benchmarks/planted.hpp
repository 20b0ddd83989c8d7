#pragma once

// A convolution of about 1 ms on two threads, whose backward passes are slowed by the percentage in
// $SLOWDOWN.

#include <cstdlib>
#include <memory>

#include "base/stopwatch.hpp"
#include "kernels/step.hpp"

namespace backlash {

inline constexpr const char* planted_case = "conv:mb2ic64ih32oc64kh3ph1";

inline Named<std::function<void()>> planted_passes() {
    const char* percent = std::getenv("SLOWDOWN");
    const auto step = std::make_shared<kernels::Step>(parse_case(planted_case));
    step->first_run();
    Named<std::function<void()>> passes;
    for (const std::string& name : step->plan().names()) {
        const double factor = 1 + (percent != nullptr && name != pass::fwd ? std::atof(percent) / 100 : 0);
        // In proportion to each execution, so that the size is known whatever the machine's speed.
        passes[name] = [step, factor, routine = step->routine(name)] {
            const Stopwatch watch;
            routine.execute();
            for (const double until = watch.ms() * factor; watch.ms() < until;) {
            }
        };
    }
    return passes;
}

}  // namespace backlash
