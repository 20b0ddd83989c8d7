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

/// The medians that replace outliers also turn a smooth walk into levels and steps. This takes the calm value
/// only near a jump.
Series calm_at_jumps(Series values, const Series& calm);

/// A point that covers some time can straddle a step, and would make two of it. This moves it to the nearer
/// side.
Series with_sharp_steps(Series values);

}  // namespace backlash::stats
