#pragma once

// A mean since the start follows a slowdown late, and never all the way. Times its count, it is a clock.

#include "readers/progress/draft.hpp"

namespace backlash::readers {

/// If the column's times are such a mean, puts in their place what each row adds, pooled as the rounding
/// asks. `resolution` is of the figures as printed, and `steps` are those of a Course.
bool undo_running_mean(LoggedColumn& column, double resolution, const std::vector<double>& steps);

}  // namespace backlash::readers
