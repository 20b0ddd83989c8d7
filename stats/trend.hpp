#pragma once

#include "stats/change_points.hpp"
#include "stats/intervals.hpp"

namespace backlash::stats {

/// As a ratio. A bound or an interval that reaches further says nothing.
inline constexpr double widest_bound = 2;

struct Corner {
    std::size_t point = 0;
    double time = 0;
};

/// An end that is slower, where noise, a pause or the machine could have made it so.
struct PossibleSlowdown {
    std::size_t onset = 0;
    double ratio = 1;
};

/// The one model of a series of times: a warm-up, and then a level, steps, ramps or a period, with its pauses
/// and outliers left apart.
struct Trend {
    SeriesShape shape = SeriesShape::too_short;  // of several changes, that of the largest
    std::size_t onset = 0;                       // the first point that has left the early level
    std::size_t end = 0;  // the first point at the late level; the last one of a transient
    /// The last level over the first after the warm-up. For a transient, during over around; for a period,
    /// crest over trough; for a warm-up and nothing else, the level over the first point.
    Ratio ratio{1};
    std::size_t settled = 0;  // the first point after the warm-up
    double period = 0;        // in the unit of the positions
    std::size_t stages = 0;   // the steps and ramps that it came in
    /// The shape as a line through rising points. The ends of a step, a ramp or a warm-up are `ratio` apart.
    /// A steady or periodic series has one level.
    std::vector<Corner> fit;

    // Without a slowdown, there is one of these, or neither if the series can tell nothing.
    std::optional<double> none_above;  // a lasting slowdown by this factor would have shown
    std::optional<PossibleSlowdown> possible;

    bool is_slowdown() const {
        return (shape == SeriesShape::step || shape == SeriesShape::ramp) && ratio.ratio > 1;
    }
};

/// `positions` rise, not always evenly, and `times` are positive. A change that is smaller than the
/// threshold, or that the series' own noise could have made with that chance, leaves it steady.
Trend find_trend(const Series& positions, const Series& times, double threshold,
                 double chance = chance_of_a_false_change);

/// The same, but noise is no excuse: the change that fits best, whose interval may well hold 1. It says where
/// to look when other evidence is at hand.
Trend guess_trend(const Series& positions, const Series& times, double threshold);

}  // namespace backlash::stats
