#pragma once

#include "stats/statistics.hpp"

namespace backlash::stats {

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

}  // namespace backlash::stats
