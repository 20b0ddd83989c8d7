#pragma once

// A median is precise because it ignores slow executions, but users pay for those too. So each pass also gets
// a long pair, in which all the time counts, and more of them while one side seems to lose more.

#include "analyzers/changes/changes.hpp"

namespace backlash::analyzers {

/// Adds what the long pairs show to a change of the typical execution. Stalls that are sure become part of
/// its ratio. Those that are only suspected leave it unresolved, if they would change its verdict.
void add_stalls(const Pairs& pairs, const ComparePlan& plan, PassChange& change);

struct CaseBudget {
    double ms = 0;
    double spent_ms = 0;
    std::size_t passes = 1;
};

/// For how long each side is to run this pass in the next pair; 0 for a pair of the usual length.
/// `is_decided` if nothing but stalls could still be asked of it.
double long_pair_ms(const PassChange& change, bool is_decided, const ComparePlan& plan,
                    const CaseBudget& budget);

/// Whether stalls have yet to be looked for, or they or a leak are suspected and not sure.
bool awaits_long_pair(const PassChange& change, double next_long_pair_ms);

}  // namespace backlash::analyzers
