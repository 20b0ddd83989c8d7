#pragma once

#include "analyzers/gaps/trials.hpp"

namespace backlash::analyzers {

/// All that was measured about one gap, without warm-up.
struct Evidence {
    const Case& layer;
    const Measurement& measurement;
    const Gap& gap;
    const std::vector<Trial>& trials;
    const Investigation* investigation;  // null if the experiments were left out or cut short
    const Context& context;

    const PassPlan& plan() const { return measurement.own.plan.at(gap.pass); }
    /// Of the timed screening trials that `matches` accepts, the one in which the pass was fastest. One that
    /// proves that it closes the gap comes before one that does not.
    const Trial* best_trial(bool (*matches)(const Trial&, const Gap&)) const;
    /// "2.5x faster [2.4, 2.6], which takes back 63% of the lost time"
    std::string gain_in(const Trial& trial) const;
};

// One function for each suspect. It gives nothing where the suspect has no bearing on the gap.
std::optional<Cause> judge_implementation(const Evidence& evidence);
std::optional<Cause> judge_layout(const Evidence& evidence);
std::optional<Cause> judge_reorders(const Evidence& evidence);
std::optional<Cause> judge_threading(const Evidence& evidence);
std::optional<Cause> judge_debug_build(const Evidence& evidence);

/// Every suspect's verdict, the confirmed ones first.
std::vector<Cause> causes_of(const Evidence& evidence);

}  // namespace backlash::analyzers
