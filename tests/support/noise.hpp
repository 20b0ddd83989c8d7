#pragma once

#include <cmath>
#include <functional>
#include <numeric>
#include <random>

#include "base/series.hpp"

namespace backlash {

using Curve = std::function<double(double)>;  // of the share of the series that is done

inline Series counting(std::size_t count) {
    Series positions(count);
    std::iota(positions.begin(), positions.end(), 1);
    return positions;
}

/// Times with autocorrelated noise of this size, and an outlier in every so many.
inline Series noisy(const Curve& curve, std::size_t count, double noise, double correlation, unsigned seed,
                    unsigned outliers_in = 50) {
    std::mt19937 random(seed);
    std::normal_distribution normal;
    double level = normal(random);
    Series times;
    for (std::size_t i = 0; i < count; ++i) {
        level = correlation * level + std::sqrt(1 - correlation * correlation) * normal(random);
        const double outlier = random() % outliers_in == 0 ? 3 : 1;
        times.push_back(curve(static_cast<double>(i) / static_cast<double>(count)) * std::exp(noise * level) *
                        outlier);
    }
    return times;
}

inline constexpr unsigned no_outliers = 1'000'000'000;

inline double flat(double /*done*/) {
    return 1;
}

}  // namespace backlash
