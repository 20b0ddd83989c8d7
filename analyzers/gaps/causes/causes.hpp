#pragma once

#include "analyzers/gaps/trials.hpp"

namespace backlash::analyzers {

/// All that was measured about one gap, without warm-up.
struct GapInquiry {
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
    seen::Gain gain_in(const Trial& trial, seen::Gain::By by, std::string after,
                       std::string before = "") const;
};

namespace gap_cause {
inline constexpr const char* debug_build = "debug_build";
inline constexpr const char* implementation = "implementation";
inline constexpr const char* layout = "layout";
inline constexpr const char* reorders = "reorders";
inline constexpr const char* threading = "threading";
}  // namespace gap_cause

// One function for each cause. It gives nothing where the cause has no bearing on the gap.
std::optional<Cause> judge_implementation(const GapInquiry& inquiry);
std::optional<Cause> judge_layout(const GapInquiry& inquiry);
std::optional<Cause> judge_reorders(const GapInquiry& inquiry);
std::optional<Cause> judge_threading(const GapInquiry& inquiry);
std::optional<Cause> judge_debug_build(const GapInquiry& inquiry);

/// Every cause's verdict, the confirmed ones first.
std::vector<Cause> causes_of(const GapInquiry& inquiry);

}  // namespace backlash::analyzers
