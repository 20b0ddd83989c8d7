#pragma once

// What a soak's experiments showed.

#include "records/results/drift.hpp"
#include "records/samples/record.hpp"

namespace backlash::analyzers {

/// With fewer rounds a trial has no interval.
inline constexpr std::size_t fewest_soak_rounds = 12;

/// The step's time, or that of one phase. It is for a full batch, so that other sizes can be compared.
double full_batch_ms(const StepTimes& pace, const SoakPlan& soak, std::optional<Phase> phase = {});

/// How many times faster the intervention made the step, or one phase of it.
std::optional<Ratio> speedup_in(const SoakTrial& trial, const SoakPlan& soak,
                                std::optional<Phase> phase = {});

/// The share of a slowdown that a speedup takes back, from 0 to 1.
double share_of(double slowdown, double speedup);

/// Whether a ratio is beyond the threshold, and its interval beyond half of it.
bool matters(const Ratio& ratio, double threshold);

struct Outcomes {
    const SoakPlan& soak;
    std::vector<const SoakTrial*> trials;
    const MemoryTrial* release = nullptr;
    /// Those of the other side of a pair. What an experiment gains there too is no gain here.
    const Outcomes* control = nullptr;

    /// Null if it was not run.
    const SoakTrial* trial(Intervention what) const;
    std::optional<Ratio> speedup(Intervention what) const;
    std::vector<ExperimentReport> reports() const;
    bool matters(const Ratio& ratio) const { return analyzers::matters(ratio, soak.threshold); }
};

}  // namespace backlash::analyzers
