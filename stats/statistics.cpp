#include "stats/statistics.hpp"

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace backlash::stats {

double quantile(Series samples, double share) {
    if (samples.empty()) throw std::invalid_argument("a quantile of no samples");
    std::ranges::sort(samples);
    const double position = share * static_cast<double>(samples.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    return std::lerp(samples[below], samples[std::min(below + 1, samples.size() - 1)],
                     position - std::floor(position));
}

double median(Series samples) {
    return quantile(std::move(samples), 0.5);
}

double mean(const Series& samples) {
    return std::reduce(samples.begin(), samples.end()) / static_cast<double>(samples.size());
}

Series slice(const Series& values, std::size_t from, std::size_t to) {
    return {values.begin() + static_cast<std::ptrdiff_t>(from),
            values.begin() + static_cast<std::ptrdiff_t>(to)};
}

Series logarithms(Series values) {
    for (double& value : values) value = std::log(value);
    return values;
}

bool is_a_time(double value) {
    return value > 0 && std::isfinite(value);
}

double robust_deviation(Series samples) {
    if (samples.empty()) return 0;
    const double centre = median(samples);
    for (double& sample : samples) sample = std::abs(sample - centre);
    return 1.4826 * median(std::move(samples));
}

double relative_spread(const Series& samples) {
    return robust_deviation(samples) / median(samples);
}

double critical_t(double alpha, double freedom) {
    return boost::math::quantile(boost::math::complement(boost::math::students_t(freedom), alpha / 2));
}

double chance_of_at_least(std::size_t successes, std::size_t trials, double chance) {
    if (successes == 0) return 1;
    const boost::math::binomial count(static_cast<double>(trials), chance);
    return boost::math::cdf(boost::math::complement(count, static_cast<double>(successes - 1)));
}

double unevenness(const Series& times) {
    const double middle = median(times);
    double sum = 0;
    for (const double time : times) sum += std::abs(std::log(time / middle));
    return sum;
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

Ratio scaled(Ratio ratio, double factor) {
    ratio.ratio *= factor;
    if (ratio.low) *ratio.low *= factor;
    if (ratio.high) *ratio.high *= factor;
    return ratio;
}

}  // namespace backlash::stats
