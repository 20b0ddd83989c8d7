#pragma once

// Whether a part of a job grew against the rest, which shares its machine.

#include "analyzers/drift/timeline.hpp"
#include "analyzers/drift/watch/sampled_steps.hpp"
#include "records/results/ratio.hpp"

namespace backlash::analyzers {

/// In each of the periods that are compared.
inline constexpr std::size_t fewest_spans = 6;

/// The time of one part of a job, and of all of it, in each of its spans.
struct PartTimes {
    Series part_ms;
    Series whole_ms;
    double sample_ms = 0;  // 0 where they were timed
};

/// The spans must have their phases.
PartTimes times_in_phases(const SampledSteps& steps, const std::vector<Phase>& phases);

/// Each by itself, and the model's two passes together. None unless they were timed.
std::vector<std::vector<Phase>> timed_parts(const SampledSteps& steps);

/// A part that has come to take longer, and more of the step.
struct PartGrowth {
    Period early;
    Period late;
    Shift share;
    Ratio slowdown;  // of the step, had the rest stayed as it was
};

/// One kind of work can feel a slow spell of the machine this much more than another.
inline constexpr double beyond_a_spell = 1.5;

struct GrowthRule {
    double threshold = 0;
    double chance = 0;
    double least_factor = beyond_a_spell;  // by which the part grows, by itself and against the rest
};

/// Nothing unless it is sure, and lasts.
std::optional<PartGrowth> growth_of(const PartTimes& times, const SampledSteps& steps,
                                    const GrowthRule& rule);

/// The same for two periods, of which either may come first.
std::optional<PartGrowth> growth_between(const Periods& periods, const PartTimes& times,
                                         const SampledSteps& steps, const GrowthRule& rule);

/// The step's time over that of the rest, by the second, in bins that each hold some of the part's bursts.
Track course_of(const PartTimes& times, const SampledSteps& steps, const Period& late);

}  // namespace backlash::analyzers
