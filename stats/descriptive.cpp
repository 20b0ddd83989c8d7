#include "stats/descriptive.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace backlash::stats {

Series slice(const Series& values, std::size_t from, std::size_t to) {
    return {values.begin() + static_cast<std::ptrdiff_t>(from),
            values.begin() + static_cast<std::ptrdiff_t>(to)};
}

Series logarithms(Series values) {
    for (double& value : values) value = std::log(value);
    return values;
}

Series differences_of(Series values, const Series& subtrahends) {
    std::ranges::transform(values, subtrahends, values.begin(), std::minus());
    return values;
}

bool is_a_time(double value) {
    return value > 0 && std::isfinite(value);
}

double quantile(Series samples, double share) {
    if (samples.empty()) throw std::invalid_argument("a quantile of no samples");
    const double position = share * static_cast<double>(samples.size() - 1);
    const auto below = samples.begin() + static_cast<std::ptrdiff_t>(position);
    std::ranges::nth_element(samples, below);
    if (below + 1 == samples.end()) return *below;
    return std::lerp(*below, *std::min_element(below + 1, samples.end()), position - std::floor(position));
}

double median(Series samples) {
    return quantile(std::move(samples), 0.5);
}

double mean(const Series& samples) {
    return std::reduce(samples.begin(), samples.end()) / static_cast<double>(samples.size());
}

double interquartile_mean(Series samples) {
    std::ranges::sort(samples);
    const std::size_t quarter = (samples.size() + 1) / 4;
    return mean(slice(samples, quarter, samples.size() - quarter));
}

Series centred(Series samples) {
    const double centre = mean(samples);
    for (double& sample : samples) sample -= centre;
    return samples;
}

double sum_of_squares(const Series& values) {
    return lagged_product(values, 0);
}

double lagged_product(const Series& values, std::size_t lag) {
    return std::inner_product(values.begin() + static_cast<std::ptrdiff_t>(lag), values.end(), values.begin(),
                              0.0);
}

double robust_deviation(Series samples) {
    if (samples.empty()) return 0;
    const double centre = median(samples);
    for (double& sample : samples) sample = std::abs(sample - centre);
    return deviations_in_a_mad * median(std::move(samples));
}

double relative_spread(const Series& samples) {
    return robust_deviation(samples) / median(samples);
}

}  // namespace backlash::stats
