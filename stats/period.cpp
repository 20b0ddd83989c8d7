#include "stats/period.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace backlash::stats {
namespace {

constexpr std::size_t fewest_cycles = 4;

/// Up to half of the series' length. Long lags are not damped.
Series autocorrelations(Series values) {
    const auto count = static_cast<double>(values.size());
    const double centre = mean(values);
    for (double& value : values) value -= centre;
    Series by_lag;
    for (std::ptrdiff_t lag = 0; lag <= std::ssize(values) / 2; ++lag) {
        by_lag.push_back(std::inner_product(values.begin() + lag, values.end(), values.begin(), 0.0) /
                         (count - static_cast<double>(lag)));
    }
    const double variance = std::max(by_lag.front(), 1e-30);
    for (double& covariance : by_lag) covariance /= variance;
    return by_lag;
}

/// Over the first few cycles only, since a period that is no whole number of points slips out of phase.
double height_of(const Series& values, std::size_t period) {
    Series folded;
    for (std::size_t phase = 0; phase < period; ++phase) {
        Series same_phase;
        for (std::size_t cycle = 0; cycle < fewest_cycles; ++cycle) {
            same_phase.push_back(values[cycle * period + phase]);
        }
        folded.push_back(median(same_phase));
    }
    return std::ranges::max(folded) - std::ranges::min(folded);
}

}  // namespace

std::optional<Cycle> find_cycle(const Series& values) {
    const Series alike = autocorrelations(values);
    const double strong = std::max(0.5, 4 / std::sqrt(static_cast<double>(values.size())));
    // Noise that merely wanders is also like itself at short lags, but never unlike itself and then alike
    // again.
    bool was_unlike = false;
    for (std::size_t lag = 2; lag * fewest_cycles <= values.size(); ++lag) {
        was_unlike = was_unlike || alike[lag - 1] < 0.1;
        const bool is_peak = alike[lag] >= std::max({strong, alike[lag - 1], alike[lag + 1]});
        if (was_unlike && is_peak && alike[2 * lag] >= 0.7 * strong) {
            return Cycle{lag, height_of(values, lag)};
        }
    }
    return std::nullopt;
}

}  // namespace backlash::stats
