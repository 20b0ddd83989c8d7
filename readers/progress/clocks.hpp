#pragma once

// A clock that runs on, such as 80 s, 160 s, 240 s, is a steady job and not one that gets ever slower.
// `steps` are those of a Course.

#include "readers/progress/draft.hpp"

namespace backlash::readers {

/// From one row that has a value to the next.
struct Interval {
    std::size_t row = 0;  // at its end
    double steps = 0;     // NaN if unknown
    double from = 0;
    double to = 0;
    double resolution = 0;  // at its end

    double rise() const { return to - from; }
    double pace() const { return rise() / steps; }
    bool is_cut() const { return std::isnan(steps) || to < from; }
};

std::vector<Interval> intervals_of(const DraftColumn& clock, const std::vector<double>& steps);

/// How much of a clock's `total` is pooled, where each reading may be off by `error`.
double pool_length(double error, double total);

/// The first value over what a clock would show there, had it started with the job and kept its early pace.
double head_start(const std::vector<Interval>& intervals, const std::vector<double>& steps);

/// Gives the column the time of one step, or epoch, and the rounding of that. Rows of a coarse clock are
/// pooled, and all but the last of a pool are left without a value. Gives how many pauses it kept out of
/// pools.
std::size_t fill_from_clock(LoggedColumn& column, const DraftColumn& clock, const std::vector<double>& steps);

/// From the rows' date stamps, or else from when they arrived; nothing if they have neither.
std::optional<DraftColumn> wall_clock(const SeriesDraft& draft);

}  // namespace backlash::readers
