#pragma once

#include "stats/trend.hpp"

namespace backlash::stats {

/// The slow states of a shared machine stay below this many times the level.
inline constexpr double least_stall = 2;

/// Points in time, each of which may stand for many steps.
struct StepPoints {
    Series typical;  // the median of each
    Series means;
    Series peaks;
    Series steps;
};

/// Points that take far longer than those around them. A median does not see them, but the user pays for
/// them.
struct Stalls {
    std::vector<std::size_t> points;
    std::size_t longest = 0;    // a point
    double longest_factor = 0;  // over the level there
    double share = 0;           // of the whole time
    /// The time with them over that without, in blocks of as many steps, by the first point of each. Empty
    /// where they are too few to have a course.
    std::vector<std::size_t> block_starts;
    Series inflation;
};

/// From a point on.
Stalls find_stalls(const StepPoints& series, std::size_t first);

/// Few stalls to a block scatter too widely for the model of times, so a steady rise in their ranks counts
/// too. It has no interval.
Trend find_trend_of_stalls(const Series& positions, const Series& inflation, double threshold, double chance);

}  // namespace backlash::stats
