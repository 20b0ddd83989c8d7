#include "stats/noise.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace backlash::stats {
namespace {

double median_around(const Series& values, std::size_t point, std::size_t reach) {
    return median(slice(values, point - reach, point + reach + 1));
}

}  // namespace

double local_noise(const Series& values) {
    constexpr double variances_in_a_bend = 1 + 4 + 1;
    Series bends;
    for (std::size_t i = 2; i < values.size(); ++i) {
        bends.push_back(std::abs(values[i] - 2 * values[i - 1] + values[i - 2]));
    }
    return bends.empty() ? 0 : deviations_in_a_mad * median(bends) / std::sqrt(variances_in_a_bend);
}

Series without_spikes(const Series& values) {
    constexpr double deviations_of_a_spike = 4;
    const std::size_t last = values.size() - 1;
    Series smooth = values;
    for (std::size_t i = 2; i + 2 <= last; ++i) smooth[i] = median_around(values, i, 2);
    // Tukey's rule for the ends: between the neighbour and the line through the two neighbours.
    const auto extend = [&](std::size_t point, std::size_t near, std::size_t far) {
        smooth[point] = median({values[point], smooth[near], 3 * smooth[near] - 2 * smooth[far]});
    };
    for (const std::size_t depth : {1, 0}) {
        extend(depth, depth + 1, depth + 2);
        extend(last - depth, last - depth - 1, last - depth - 2);
    }
    const double far = deviations_of_a_spike * local_noise(values);
    for (std::size_t i = 0; i <= last; ++i) {
        if (std::abs(values[i] - smooth[i]) <= far) smooth[i] = values[i];
    }
    return smooth;
}

Series without_outliers(const Series& values, double noise) {
    // With a spike in so many points, three of five can be outliers, and only a median of nine replaces them.
    constexpr std::size_t points_to_a_spike = 70;
    constexpr std::size_t reach = 4;
    constexpr double deviations_of_an_outlier = 3;
    Series calm = without_spikes(values);
    const std::size_t spikes = std::transform_reduce(calm.begin(), calm.end(), values.begin(), std::size_t{0},
                                                     std::plus(), std::not_equal_to());
    if (spikes < std::max<std::size_t>(values.size() / points_to_a_spike, 2)) return calm;
    for (std::size_t i = 2; i + 2 < values.size(); ++i) {
        const double middle = median_around(values, i, std::min({reach, i, values.size() - 1 - i}));
        calm[i] = std::abs(values[i] - middle) > deviations_of_an_outlier * noise ? middle : values[i];
    }
    return calm;
}

Series calm_at_jumps(Series values, const Series& calm) {
    constexpr std::size_t reach = 2;  // the longest spike
    const Series strides = differences_of(slice(values, 1, values.size()), values);
    const double far = clear_of_noise * robust_deviation(strides);
    for (std::size_t i = 0; i < values.size(); ++i) {
        const Series near = slice(strides, std::max(i, reach) - reach, std::min(i + reach, strides.size()));
        if (std::ranges::any_of(near, [&](double stride) { return std::abs(stride) > far; }) &&
            std::abs(values[i] - calm[i]) > far) {
            values[i] = calm[i];
        }
    }
    return values;
}

Series with_sharp_steps(Series values) {
    constexpr double deviations_of_a_step = 12;
    constexpr double steeper = 8;  // than the strides on either side, which a ramp is not
    const double least = deviations_of_a_step * local_noise(values);
    for (std::size_t i = 2; i + 2 < values.size(); ++i) {
        const double before = values[i - 1];
        const double after = values[i + 1];
        const double beside = std::max(std::abs(before - values[i - 2]), std::abs(values[i + 2] - after));
        const double share = (values[i] - before) / (after - before);
        if (std::abs(after - before) > std::max(least, steeper * beside) && share > 0 && share < 1) {
            values[i] = std::lerp(before, after, std::round(share));
        }
    }
    return values;
}

}  // namespace backlash::stats
