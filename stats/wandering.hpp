#pragma once

// The size of a change in a series whose noise may wander, as a machine's does.

#include "stats/descriptive.hpp"

namespace backlash::stats {

/// No clock is steadier, though a rounded or made-up series may seem so.
inline constexpr double least_noise = 5e-4;

struct Estimate {
    double size = 0;
    double margin = 0;    // the half-width of its interval
    double evidence = 0;  // the log marginal likelihood, by which fits of the same values are ranked

    /// With its interval beyond half of that, as for a change between two sides.
    bool is_beyond(double least) const;
};

/// The values are logarithms of times: a level, a multiple of each of the shapes, and noise. This is the
/// multiple of the last shape. `knots` counts what was chosen by looking at the values, such as the place of
/// a step, and `chance` is that noise alone gives an estimate beyond its margin.
///
/// The noise is a mix of an independent part and an AR(1) one. A short series cannot tell how much it has of
/// each, and a plain estimate from the residuals misses the wandering that the fit took up. So every mix is
/// tried by generalised least squares, and weighed by its restricted likelihood.
Estimate estimate_change(const Series& values, const std::vector<Series>& shapes, std::size_t knots,
                         double chance);

}  // namespace backlash::stats
