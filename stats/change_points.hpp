#pragma once

// Where an evenly spaced series changes, by least squares: as one change, or as a partition into segments.

#include "records/results/drift.hpp"
#include "stats/descriptive.hpp"

namespace backlash::stats {

/// Fewer points at a level are outliers.
inline constexpr std::size_t shortest_level = 3;
/// That noise alone gives a change beyond its margin, anywhere in a series.
inline constexpr double chance_of_a_false_change = 0.01;

/// Level up to `last_before`. A step or ramp has its new level from `last` on; a transient has it up to
/// `last`.
struct Change {
    SeriesShape shape = SeriesShape::steady;
    std::size_t last_before = 0;
    std::size_t last = 0;
    double size = 0;
    double margin = 0;  // the half-width of the size's interval, which allows for noise that wanders

    /// How much of the change has happened at a point, from 0 to 1.
    double progress(std::size_t point) const;
};

enum class Transients { excluded, allowed };

/// The simplest of a step, a ramp and a transient that fits about as well as any. It needs points for two
/// levels, and takes time in their square.
Change best_change(const Series& values, Transients transients, double chance = chance_of_a_false_change);

/// The points from `from` up to, but without, `to`, as a level or as a line.
struct Segment {
    std::size_t from = 0;
    std::size_t to = 0;
    double mean = 0;
    double slope = 0;

    std::size_t length() const { return to - from; }
    /// Also beyond its ends.
    double at(double point) const { return mean + slope * (point - static_cast<double>(from + to - 1) / 2); }
    /// The variance of its level at an end, where the noise has a variance of 1 and so many points count.
    double uncertainty(std::size_t most_points = SIZE_MAX) const;
};

/// The segments that fit best when each costs a price, and a slope half as much. So creep is one sloping
/// segment and not a staircase. `noise` is a standard deviation.
std::vector<Segment> segments_of(const Series& values, double noise);

/// The fit at each point.
Series levels_of(const Series& values, const Change& change);
Series levels_of(const std::vector<Segment>& segments);

/// The margin of a size that is as uncertain as one point, from the residuals of a fit of so many changes.
double unit_margin(const Series& residuals, std::size_t changes, double chance = chance_of_a_false_change);

}  // namespace backlash::stats
