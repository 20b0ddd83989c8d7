#pragma once

#include <sched.h>

#include <atomic>
#include <cstdint>

#include "records/samples/soak.hpp"

namespace backlash::probes {

/// An experiment that a live job runs by itself. Whether the change is on follows from the step's number
/// alone, so all ranks switch together, and the job puts everything back though backlash dies.
struct TrialPlan {
    static constexpr int most_rounds = 64;

    std::int64_t steps_in_a_turn() const { return lead_in + timed_steps; }
    bool is_on_in(std::int64_t turn) const {
        return turn < 2 * std::int64_t{rounds} &&
               static_cast<std::int64_t>(order >> turn / 2 & 1) == turn % 2;
    }

    Intervention what;
    int lead_in;
    int timed_steps;
    int rounds;
    std::int64_t longest_turn_ns;  // for a job that stops stepping
    std::uint64_t order;           // a random bit for each round
    cpu_set_t cpus;
    std::atomic<std::int64_t> first_step;  // 0 for no experiment; it is written last

    // From the job.
    std::atomic<std::int64_t> steps;
    std::atomic<std::int64_t> steps_between_collections;  // of Python's, that took long
    std::atomic<int> threads;                             // that it tried
    std::atomic<bool> is_refused;
};

struct TimedTurn {
    std::int64_t first_step;  // of its experiment
    std::int64_t turn;
    std::int64_t ns;
};

}  // namespace backlash::probes
