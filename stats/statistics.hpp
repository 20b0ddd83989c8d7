#pragma once

// Order statistics. Timings are skewed and have outliers, and one bad sample ruins a mean.

#include <cstddef>
#include <optional>
#include <vector>

#include "records/results/report.hpp"

namespace backlash::stats {

/// With fewer samples, even the smallest and the largest do not enclose the median 95% of the time.
inline constexpr std::size_t fewest_for_interval = 6;

/// Interpolates between samples, of which there must be one at least.
double quantile(Series samples, double share);
double median(Series samples);
double mean(const Series& samples);

Series slice(const Series& values, std::size_t from, std::size_t to);
Series logarithms(Series values);

bool is_a_time(double value);

/// The median absolute deviation, scaled to match a standard deviation; 0 for no samples.
double robust_deviation(Series samples);

/// The same as a share of the median.
double relative_spread(const Series& samples);

/// Student's t goes beyond this, either way, with the chance `alpha`. The freedom may be infinite.
double critical_t(double alpha, double freedom);

/// That so many of the trials, or more, succeed.
double chance_of_at_least(std::size_t successes, std::size_t trials, double chance);

/// The summed distances of the logs from their median.
double unevenness(const Series& times);

struct Interval {
    double low = 0;
    double high = 0;
};

/// Holds the true median with at least this confidence, whatever the distribution. Nothing for too few
/// samples.
std::optional<Interval> median_interval(Series samples, double confidence = 0.95);

/// Round by round.
Series ratios_of(const Series& numerators, const Series& denominators);

/// The median ratio of samples from the same round, in which a slow spell of the machine cancels.
Ratio paired_ratio(const Series& numerators, const Series& denominators);

Ratio scaled(Ratio ratio, double factor);

}  // namespace backlash::stats
