#pragma once

// Where an evenly spaced series changes, by least squares: as one change, or as a partition into segments.

#include "records/results/drift.hpp"
#include "stats/wandering.hpp"

namespace backlash::stats {

/// Fewer points at a level are outliers.
inline constexpr std::size_t shortest_level = 3;
/// A ramp needs as many, and the point that it starts from.
inline constexpr std::size_t fewest_for_change = shortest_level + 1;
/// That noise alone gives a change beyond its margin, anywhere in a series.
inline constexpr double chance_of_a_false_change = 0.01;

/// Level up to `last_before`. A step or ramp has its new level from `last` on; a transient has it up to
/// `last`.
struct Change : Estimate {
    SeriesShape shape = SeriesShape::steady;
    std::size_t last_before = 0;
    std::size_t last = 0;
    double bend = 0;  // of a ramp: 0 if it is straight in logarithms, and its size if straight in time

    /// How much of the change has happened at each point, from 0 to 1.
    Series progress(std::size_t count) const;
    /// How many independent tries the search for such a change amounts to, by simulation.
    double places(std::size_t count) const;
};

/// The step or ramp with the most evidence, in logarithms of times. It takes time in their square.
Change best_change(const Series& values, double chance);

/// Nothing for too few values.
std::optional<Change> best_transient(const Series& values, double chance);

/// The points from `from` up to, but without, `to`, as a level or as a line.
struct Segment {
    std::size_t from = 0;
    std::size_t to = 0;
    double mean = 0;
    double slope = 0;

    std::size_t length() const { return to - from; }
    /// Also beyond its ends.
    double at(double point) const { return mean + slope * (point - static_cast<double>(from + to - 1) / 2); }
};

/// The segments that fit best when each costs a price, and a slope half as much. So creep is one sloping
/// segment and not a staircase. `noise` is a standard deviation.
std::vector<Segment> segments_of(const Series& values, double noise);

/// The fit at each point.
Series levels_of(const Series& values, Series progress, double size);
Series levels_of(const std::vector<Segment>& segments);

}  // namespace backlash::stats
