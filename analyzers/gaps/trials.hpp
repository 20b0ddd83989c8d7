#pragma once

// What one trial says about a gap.

#include "analyzers/blame.hpp"
#include "analyzers/gaps/gaps.hpp"

namespace backlash::analyzers {

bool was_timed(const Trial& trial);

/// Whether the change gave the same results, up to the rounding of a different order of summation.
bool gives_same_results(const Trial& trial, DataType type);

/// How many times faster the changed side is.
Ratio speedup_of_pass(const Trial& trial, const Gap& gap);
Ratio speedup_of_step(const Trial& trial);

/// The share of the gap's lost time that a pass which is this much faster takes back; at most 1.
double share_taken_back(const Gap& gap, double speedup);

/// Whether the trial proves that its change takes back most of the gap.
bool closes_gap(const Trial& trial, const Gap& gap, DataType type);

}  // namespace backlash::analyzers
