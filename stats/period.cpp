#include "stats/period.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace backlash::stats {
namespace {

constexpr std::size_t fewest_cycles = 4;
/// A cycle explains half of the variance, and stands four standard errors above chance.
constexpr double least_correlation = 0.5;
constexpr double errors_above_chance = 4;
constexpr double no_correlation = 0.1;
/// Less is asked of the second cycle, since a period that is no whole number of points slips out of phase.
constexpr double share_at_second_cycle = 0.7;

/// Up to half of the series' length. Long lags are not damped.
Series autocorrelations(const Series& values) {
    const Series deviations = centred(values);
    Series by_lag;
    for (std::size_t lag = 0; lag <= values.size() / 2; ++lag) {
        by_lag.push_back(lagged_product(deviations, lag) / static_cast<double>(values.size() - lag));
    }
    const double variance = std::max(by_lag.front(), DBL_MIN);
    for (double& covariance : by_lag) covariance /= variance;
    return by_lag;
}

/// Over the first few cycles only, which are still in phase.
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
    const double strong =
        std::max(least_correlation, errors_above_chance / std::sqrt(static_cast<double>(values.size())));
    // Noise that merely wanders is also like itself at short lags, but never unlike itself and then alike
    // again.
    bool was_unlike = false;
    for (std::size_t lag = 2; lag * fewest_cycles <= values.size(); ++lag) {
        was_unlike = was_unlike || alike[lag - 1] < no_correlation;
        const bool is_peak = alike[lag] >= std::max({strong, alike[lag - 1], alike[lag + 1]});
        if (was_unlike && is_peak && alike[2 * lag] >= share_at_second_cycle * strong) {
            return Cycle{lag, height_of(values, lag)};
        }
    }
    return std::nullopt;
}

}  // namespace backlash::stats
