#pragma once

#include "stats/descriptive.hpp"

namespace backlash::stats {

/// Fewer samples have no level to hold their start against.
inline constexpr std::size_t fewest_for_warmup = 4;
/// A start that is slower by less moves no median.
inline constexpr double negligible_warmup = 0.03;

/// How many samples at the start are slower than the later half, by more than the tolerance and by more than
/// twice that half's spread.
std::size_t warmup_length(const Series& ms, double tolerance = negligible_warmup);

/// Whether that rule, with the first third left out, still takes most of the second for warm-up.
bool is_still_warming(const Series& ms);

}  // namespace backlash::stats
