#pragma once

// Intervals for one look at the samples, and ratios that carry them.

#include <optional>

#include "records/results/ratio.hpp"
#include "stats/descriptive.hpp"

namespace backlash::stats {

/// With fewer samples, even the smallest and the largest do not enclose the median 95% of the time.
inline constexpr std::size_t fewest_for_interval = 6;

struct Interval {
    double low = 0;
    double high = 0;
};

/// Student's t goes beyond this, either way, with the chance `alpha`. The freedom may be infinite.
double critical_t(double alpha, double freedom);

/// That so many of the trials, or more, succeed.
double chance_of_at_least(std::size_t successes, std::size_t trials, double chance);

/// Holds the true median with at least this confidence, whatever the distribution. Nothing for too few
/// samples.
std::optional<Interval> median_interval(Series samples, double confidence = 0.95);

/// The half-width of Student's interval for the mean of two samples or more.
double margin_of_mean(const Series& samples, double alpha);

/// Welch's interval for the difference of two means, for samples that are not paired.
std::optional<Interval> difference_of_means(const Series& minuend, const Series& subtrahend, double alpha);

/// Round by round.
Series ratios_of(const Series& numerators, const Series& denominators);

/// The median ratio of samples from the same round, in which a slow spell of the machine cancels.
Ratio paired_ratio(const Series& numerators, const Series& denominators);

/// From a difference of logarithms and the half-width of its interval.
Ratio ratio_from_log(double difference, double margin);

/// With the widest interval that theirs allow, if both have one.
Ratio quotient_of(const Ratio& numerator, const Ratio& denominator);

Ratio scaled(Ratio ratio, double factor);

}  // namespace backlash::stats
