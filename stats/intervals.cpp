#include "stats/intervals.hpp"

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>

namespace backlash::stats {

double critical_t(double alpha, double freedom) {
    return boost::math::quantile(boost::math::complement(boost::math::students_t(freedom), alpha / 2));
}

double chance_of_at_least(std::size_t successes, std::size_t trials, double chance) {
    if (successes == 0) return 1;
    const boost::math::binomial count(static_cast<double>(trials), chance);
    return boost::math::cdf(boost::math::complement(count, static_cast<double>(successes - 1)));
}

std::optional<Interval> median_interval(Series samples, double confidence) {
    if (samples.empty()) return std::nullopt;
    // How many samples fall below the true median is binomial.
    const boost::math::binomial below_median(static_cast<double>(samples.size()), 0.5);
    std::size_t rank = 0;
    while (2 * boost::math::cdf(below_median, static_cast<double>(rank)) <= 1 - confidence) ++rank;
    if (rank == 0) return std::nullopt;
    std::ranges::sort(samples);
    return Interval{samples[rank - 1], samples[samples.size() - rank]};
}

double margin_of_mean(const Series& samples, double alpha) {
    const auto count = static_cast<double>(samples.size());
    return critical_t(alpha, count - 1) * std::sqrt(sum_of_squares(centred(samples)) / (count - 1) / count);
}

std::optional<Interval> difference_of_means(const Series& minuend, const Series& subtrahend, double alpha) {
    if (minuend.size() < 2 || subtrahend.size() < 2) return std::nullopt;
    double variance = 0;
    double spread_of_variance = 0;
    for (const Series* samples : {&minuend, &subtrahend}) {
        const auto count = static_cast<double>(samples->size());
        const double share = sum_of_squares(centred(*samples)) / (count - 1) / count;
        variance += share;
        spread_of_variance += share * share / (count - 1);
    }
    const double difference = mean(minuend) - mean(subtrahend);
    if (spread_of_variance == 0) return Interval{difference, difference};
    const double radius = critical_t(alpha, variance * variance / spread_of_variance) * std::sqrt(variance);
    return Interval{difference - radius, difference + radius};
}

Series ratios_of(const Series& numerators, const Series& denominators) {
    Series ratios;
    for (std::size_t i = 0; i < std::min(numerators.size(), denominators.size()); ++i) {
        ratios.push_back(numerators[i] / denominators[i]);
    }
    return ratios;
}

Ratio paired_ratio(const Series& numerators, const Series& denominators) {
    const Series ratios = ratios_of(numerators, denominators);
    const auto interval = median_interval(ratios);
    if (!interval) return {median(ratios)};
    return {median(ratios), interval->low, interval->high};
}

Ratio ratio_from_log(double difference, double margin) {
    return {std::exp(difference), std::exp(difference - margin), std::exp(difference + margin)};
}

Ratio quotient_of(const Ratio& numerator, const Ratio& denominator) {
    const double ratio = numerator.ratio / denominator.ratio;
    if (!numerator.low || !denominator.low) return {ratio};
    return {ratio, *numerator.low / *denominator.high, *numerator.high / *denominator.low};
}

Ratio scaled(Ratio ratio, double factor) {
    ratio.ratio *= factor;
    if (ratio.low) *ratio.low *= factor;
    if (ratio.high) *ratio.high *= factor;
    return ratio;
}

}  // namespace backlash::stats
