#pragma once

#include "analyzers/tuning/remedies/remedies.hpp"
#include "experiments/tune/tune.hpp"

namespace backlash::experiments {

/// For the profile in the record, and for what this machine has.
analyzers::JobRemedies suggest_remedies(const TuneSettings& settings, const Record& record,
                                        const Report& profiled);

}  // namespace backlash::experiments
