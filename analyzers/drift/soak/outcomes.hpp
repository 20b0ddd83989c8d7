#pragma once

// What a soak's experiments showed.

#include "analyzers/drift/soak/symptoms.hpp"

namespace backlash::analyzers {

/// With fewer rounds a trial has no interval.
inline constexpr std::size_t fewest_soak_rounds = 12;

/// How many times faster the intervention made the step, or one phase of it. The interval holds 999 times in
/// 1000: a soak runs several trials, and a false one is a false alarm.
std::optional<Ratio> speedup_in(const SoakTrial& trial, const SoakPlan& soak,
                                std::optional<Phase> phase = {});

/// The share of a slowdown that a speedup takes back, from 0 to 1.
double share_of(double slowdown, double speedup);

struct SoakEvidence {
    explicit SoakEvidence(const Record& whole) : record(whole), timeline(whole), symptoms(timeline) {}

    const SoakPlan& soak() const { return timeline.soak(); }
    /// Null if it was not run.
    const SoakTrial* trial(Intervention what) const;
    std::optional<Ratio> speedup(Intervention what) const;
    /// Whether a ratio is beyond the threshold, and surely beyond half of it.
    bool matters(const Ratio& ratio) const;

    const Record& record;
    Timeline timeline;
    Symptoms symptoms;
};

}  // namespace backlash::analyzers
