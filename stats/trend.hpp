#pragma once

#include "stats/change_points.hpp"
#include "stats/intervals.hpp"

namespace backlash::stats {

struct Corner {
    std::size_t point = 0;
    double time = 0;
};

/// The shape of a series of times.
struct Trend {
    SeriesShape shape = SeriesShape::too_short;  // of several changes, that of the largest
    std::size_t onset = 0;                       // the first point that has left the early level
    std::size_t end = 0;  // the first point at the late level; the last one of a transient
    /// The last level over the first after the warm-up. For a transient, during over around; for a period,
    /// crest over trough.
    Ratio ratio{1};
    std::size_t settled = 0;  // the first point after the warm-up
    double period = 0;        // in the unit of the positions
    std::size_t stages = 0;   // the steps and ramps that it came in
    /// The shape as a line through rising points, which is straight on a log scale. The ends of a step, a
    /// ramp or a warm-up are `ratio` apart. A steady or periodic series has one level.
    std::vector<Corner> fit;
};

/// `positions` rise, not always evenly, and `times` are positive. A change that is smaller than the
/// threshold, or that the series' own noise could have made, leaves it steady.
Trend find_trend(const Series& positions, const Series& times, double threshold);

/// The same, but noise is no excuse: the change that fits best, whose interval may well hold 1. It says where
/// to look when other evidence is at hand.
Trend guess_trend(const Series& positions, const Series& times, double threshold);

}  // namespace backlash::stats
