#pragma once

// The last points of a series, which are too few for a fit to show. They are held against all that came
// before.

#include <optional>

#include "stats/wandering.hpp"

namespace backlash::stats {

/// A few points must be 1.5 times as slow to be far beyond the noise, which they cannot show themselves.
inline constexpr double far_beyond_noise = 0.405;

struct SlowEnd : Estimate {
    std::size_t points = 0;
    bool has_rivals = false;  // the series has jumped about as far before
    bool is_sure = false;     // else it may be a pause, or a spell like others before it
};

/// In residuals from a fit of log times, at most `longest` of them. Nothing where the end is like the rest,
/// or like its frequent pauses.
std::optional<SlowEnd> find_slow_end(const Series& residuals, std::size_t longest, double least,
                                     double chance);

}  // namespace backlash::stats
