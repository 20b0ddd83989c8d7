#pragma once

// What sides that take turns measure. `TurnSample` is the one sample, and the rest is how records hold it.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "records/samples/machine.hpp"

namespace backlash::inline records {

/// A step's time, and how it divides. For training these are means and not medians: the few steps that lose
/// their CPU cost throughput too. For a pass, `step_ms` is the median execution.
struct StepTimes {
    double step_ms = 0;
    std::vector<double> part_ms;  // in the order of the plan
    double batch = 1;
    BACKLASH_FIELDS(step_ms, part_ms, batch)
};

/// One turn of one side: some executions of a pass, or some steps of training.
struct TurnSample {
    StepTimes pace;
    std::optional<double> waiting;     // of the thread that waited most
    std::optional<double> fastest_ms;  // where each execution was timed by itself
    std::optional<double> mean_ms;     // likewise
    double waited_ms = 0;
    BACKLASH_FIELDS(pace, waiting, fastest_ms)
};

/// What a median hides, for each turn.
struct TurnCosts {
    std::vector<double> mean_ms;    // of its executions
    std::vector<double> waited_ms;  // for a CPU, in the whole turn
    BACKLASH_FIELDS(mean_ms, waited_ms)
};

/// The samples of one pass, one for each round.
struct Turns {
    std::vector<double> ms;
    double min_ms = 0;                         // of any one execution
    int repeats = 1;                           // executions in a turn
    std::optional<TurnCosts> costs;            // in a long pair, which looks for stalls
    std::vector<std::vector<double>> part_ms;  // for each part of a step, but in a model's long pair
    BACKLASH_FIELDS(ms, min_ms, repeats, costs, part_ms)

    void add(const TurnSample& sample) {
        const double fastest = sample.fastest_ms.value_or(sample.pace.step_ms);
        min_ms = ms.empty() ? fastest : std::min(min_ms, fastest);
        ms.push_back(sample.pace.step_ms);
        if (costs) {
            costs->mean_ms.push_back(sample.mean_ms.value_or(sample.pace.step_ms));
            costs->waited_ms.push_back(sample.waited_ms);
        } else {
            add_parts(sample);
        }
    }

    void add_parts(const TurnSample& sample) {
        part_ms.resize(sample.pace.part_ms.size());
        for (std::size_t part = 0; part < part_ms.size(); ++part) {
            part_ms[part].push_back(sample.pace.part_ms[part]);
        }
    }
};

/// A process's memory after so many steps, or executions of a pass. NaN where it is not known.
struct MemoryTrack {
    std::vector<double> steps;
    std::vector<double> resident_bytes;
    std::vector<double> in_use_bytes;
    std::optional<double> peak_bytes;
    BACKLASH_FIELDS(steps, resident_bytes, in_use_bytes, peak_bytes)

    void add(std::int64_t steps_so_far, const AllocatorState& memory) {
        steps.push_back(static_cast<double>(steps_so_far));
        resident_bytes.push_back(memory.resident_bytes.value_or(NAN));
        in_use_bytes.push_back(memory.in_use_bytes.value_or(NAN));
        peak_bytes = std::max(peak_bytes, memory.peak_bytes);
    }
};

struct PassPlan {
    std::string impl;
    std::optional<std::string> layout;
    std::vector<std::string> reorders;
    std::optional<double> create_ms;
    BACKLASH_FIELDS(impl, layout, reorders, create_ms)
};

/// What one side prepared, and its turns. Turns of the same round, also of another side, are a pair.
struct Samples {
    Named<PassPlan> plan;
    Named<Turns> turns;
    BACKLASH_FIELDS(plan, turns)
};

}  // namespace backlash::inline records
