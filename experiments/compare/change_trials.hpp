#pragma once

#include "analyzers/changes/changes.hpp"
#include "experiments/pairing/pair_source.hpp"

namespace backlash::experiments {

/// Times a slower pass again with one thing made equal on both sides, for at most that long. Without a ratio
/// if the sides cannot run so.
ChangeTrial try_levelling(const PairSource& source, PairRequest request, const PassChange& change,
                          Leveller what, double most_ms);

}  // namespace backlash::experiments
