#pragma once

// A median is precise because it ignores slow executions, but users pay for those too. So each pass also gets
// a long pair, in which all the time counts, and more of them while one side seems to lose more.

#include "analyzers/changes/changes.hpp"

namespace backlash::analyzers {

/// Adds what the long pairs show to a change of the typical execution. Stalls that are sure become part of its
/// ratio. Those that are only suspected leave it unresolved, if they would change its verdict.
void add_stalls(const Pairs& pairs, const ComparePlan& plan, PassChange& change);

/// For how long each side is to run this pass in the next pair; 0 for a pair of the usual length. The budget is
/// for a case of so many passes.
double long_pair_ms(const PassChange& change, const ComparePlan& plan, double budget_ms, std::size_t passes);

/// Whether stalls have yet to be looked for, or are suspected and not sure.
bool awaits_stalls(const PassChange& change, double next_long_pair_ms);

}  // namespace backlash::analyzers
