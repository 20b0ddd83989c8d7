#pragma once

#include "analyzers/drift/live_trials.hpp"
#include "analyzers/drift/watch/sampled_steps.hpp"

namespace backlash::analyzers {

std::vector<JudgedTrial> judged_trials(const Record& record, const SampledSteps& steps, double threshold);

}  // namespace backlash::analyzers
