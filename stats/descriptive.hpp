#pragma once

// Location and spread. Timings are skewed and have outliers, and one bad sample ruins a mean.

#include <cstddef>

#include "base/series.hpp"

namespace backlash::stats {

/// The standard deviation of normal noise over its median absolute deviation.
inline constexpr double deviations_in_a_mad = 1.4826;

Series slice(const Series& values, std::size_t from, std::size_t to);
Series logarithms(Series values);
Series differences_of(Series values, const Series& subtrahends);
bool is_a_time(double value);

/// Interpolates between samples, of which there must be one at least.
double quantile(Series samples, double share);
double median(Series samples);
double mean(const Series& samples);

/// Nearly as deaf to outliers as the median, with a sixth less variance on real turns.
double interquartile_mean(Series samples);

/// The samples less their mean.
Series centred(Series samples);
double sum_of_squares(const Series& values);

/// The sum of the products of values that are `lag` apart.
double lagged_product(const Series& values, std::size_t lag);

/// The median absolute deviation, scaled to match a standard deviation; 0 for no samples.
double robust_deviation(Series samples);

/// The same as a share of the median.
double relative_spread(const Series& samples);

}  // namespace backlash::stats
