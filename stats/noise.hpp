#pragma once

// The noise of a series in time, and its outliers.

#include "stats/descriptive.hpp"

namespace backlash::stats {

/// Its size and its two ends.
inline constexpr double parameters_of_a_change = 3;

/// The standard deviation of the noise from point to point, which no trend or outlier inflates.
double local_noise(const Series& values);

/// Of neighbouring residuals, raised by the bias that comes of having fitted so many parameters to them.
double serial_correlation(const Series& residuals, double parameters);

/// The variance that independent noise would need to move long means as much, in the residuals of a fit of so
/// many changes. Needs four residuals.
double long_run_variance(Series residuals, std::size_t changes);

/// Replaces points that stand far from their neighbours, two in a row at most. It leaves edges and slopes
/// alone. Needs five points.
Series without_spikes(const Series& values);

/// The same, but where spikes are common it also replaces longer runs of them.
Series without_outliers(const Series& values, double noise);

}  // namespace backlash::stats
