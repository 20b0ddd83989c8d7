#pragma once

// The noise of a series in time, and its outliers.

#include "stats/descriptive.hpp"

namespace backlash::stats {

/// In standard deviations.
inline constexpr double clear_of_noise = 3;

/// The standard deviation of the noise from point to point, which no trend or outlier inflates.
double local_noise(const Series& values);

/// Replaces points that stand far from their neighbours, two in a row at most. It leaves edges and slopes
/// alone. Needs five points.
Series without_spikes(const Series& values);

/// The same, but where spikes are common it also replaces longer runs of them.
Series without_outliers(const Series& values, double noise);

}  // namespace backlash::stats
