#pragma once

// A clock that runs on, such as 80 s, 160 s, 240 s, is a steady job and not one that gets ever slower.

#include "readers/progress/draft.hpp"

namespace backlash::readers {

/// Whether a column of durations is really such a clock.
bool is_clock(const DraftColumn& column, const std::vector<double>& labels);

/// For a column that `is_clock` accepts, but that started too high to be sure of it: its last value over its
/// first.
std::optional<double> growth_if_duration(const DraftColumn& clock, const std::vector<double>& labels);

/// Gives the column the time of one step, or epoch, and the rounding of that. Rows of a coarse clock are
/// pooled, and all but the last of a pool are left without a value.
void fill_from_clock(LoggedColumn& column, const DraftColumn& clock, const std::vector<double>& labels);

}  // namespace backlash::readers
