#pragma once

#include "experiments/commands/run_pairs.hpp"
#include "experiments/pairing/pair_source.hpp"

namespace backlash::experiments {

/// Runs the commands once, to see whether they have steps. Throws MeasurementError if one fails.
PairSource open_command_pairs(const ResolvedSide& base, const ResolvedSide& changed,
                              const TestbedSettings& settings);

}  // namespace backlash::experiments
