#include "stats/wandering.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace backlash::stats {
namespace {

struct NoiseMix {
    double wandering = 0;    // its share of the variance
    double correlation = 0;  // of the wandering, from one point to the next
    double prior = 0;
    double usual = 1;  // a standard deviation of the wandering beyond which machines are rare
};

// Without a scale for the wandering, a ramp of any size could be a random walk. The priors were set by
// simulation, for 1% of false changes where the wandering is 5%.
std::vector<NoiseMix> noise_mixes() {
    constexpr double usual_wandering = 0.12;
    constexpr double usual_stride = 0.054;  // of a smooth walk, which can go further in small ones
    constexpr double prior_of_independence = 0.2;
    constexpr double prior_of_a_mix = 0.03;
    constexpr double prior_of_a_smooth_walk = 0.12;
    std::vector<NoiseMix> mixes{{.prior = prior_of_independence}};
    for (const double correlation : {0.5, 0.8, 0.93, 0.98}) {
        for (const double share : {0.2, 0.5, 0.8, 0.96}) {
            mixes.push_back({share, correlation, prior_of_a_mix, usual_wandering});
        }
        mixes.push_back({1, correlation, prior_of_a_smooth_walk,
                         std::max(usual_wandering, usual_stride / std::sqrt(1 - correlation * correlation))});
    }
    return mixes;
}

/// The products of each two columns, once a Kalman filter has taken out what the points before foretell.
struct Whitened {
    std::vector<Series> products;  // the lower triangle
    double log_determinant = 0;    // of the noise's covariance
};

Whitened whitened(const std::vector<Series>& columns, const NoiseMix& mix) {
    const double memory = mix.correlation * mix.correlation;
    Whitened result{std::vector(columns.size(), Series(columns.size()))};
    Series foretold(columns.size());
    Series surprise(columns.size());
    double uncertainty = mix.wandering;
    for (std::size_t point = 0; point < columns.front().size(); ++point) {
        const double variance = uncertainty + 1 - mix.wandering;
        const double gain = uncertainty / variance;
        for (std::size_t i = 0; i < columns.size(); ++i) {
            surprise[i] = columns[i][point] - foretold[i];
            foretold[i] = mix.correlation * (foretold[i] + gain * surprise[i]);
            const double weighted = surprise[i] / variance;
            for (std::size_t j = 0; j <= i; ++j) result.products[i][j] += weighted * surprise[j];
        }
        result.log_determinant += std::log(variance);
        uncertainty = memory * uncertainty * (1 - gain) + mix.wandering * (1 - memory);
    }
    return result;
}

struct MixFit {
    double size = 0;
    double error = 0;  // its standard error
    double log_weight = 0;
};

/// The last column is the values.
MixFit fit_under(const NoiseMix& mix, const std::vector<Series>& columns, double freedom) {
    constexpr double rarity = 8;           // how steeply the prior falls beyond the usual wandering
    constexpr double least_pivot = 1e-12;  // two shapes may be the same
    auto [products, log_determinant] = whitened(columns, mix);
    const std::size_t values = columns.size() - 1;
    for (std::size_t taken = 0; taken < values; ++taken) {
        const double pivot = products[taken][taken] = std::max(products[taken][taken], least_pivot);
        log_determinant += std::log(pivot);
        for (std::size_t i = taken + 1; i <= values; ++i) {
            for (std::size_t j = taken + 1; j <= i; ++j) {
                products[i][j] -= products[i][taken] * products[j][taken] / pivot;
            }
        }
    }
    const auto left = static_cast<double>(columns.front().size() - values);
    const double squares = std::max(products[values][values], left * least_noise * least_noise);
    const double leverage = products[values - 1][values - 1];
    const double wandering = mix.wandering * squares / left / (mix.usual * mix.usual);
    return {products[values][values - 1] / leverage, std::sqrt(squares / freedom / leverage),
            std::log(mix.prior) - rarity * std::log1p(wandering) + std::lgamma(left / 2) -
                (log_determinant + left * std::log(std::numbers::pi * squares)) / 2};
}

/// That Student's t is beyond a value, by Wallace's approximation: the exact tail would be most of the work.
double tail_of_t(double t, double freedom) {
    const double z = (8 * freedom + 1) / (8 * freedom + 3) * std::sqrt(freedom * std::log1p(t * t / freedom));
    return std::erfc(std::copysign(z, t) / std::numbers::sqrt2) / 2;
}

/// How far towards 0, and beyond it, the mixture of the fits reaches before only `tail` of it is left.
double reach_of(const std::vector<MixFit>& fits, const Series& weights, double size, double freedom,
                double tail) {
    constexpr int halvings = 16;
    constexpr double shortest = 1e-6;
    constexpr double longest = 100;
    double low = shortest;
    double high = longest;
    for (int i = 0; i < halvings; ++i) {
        const double reach = std::sqrt(low * high);
        double beyond = 0;
        for (std::size_t mix = 0; mix < fits.size(); ++mix) {
            const double lead = (fits[mix].size - size) * std::copysign(1, size);
            beyond += weights[mix] * tail_of_t((reach + lead) / fits[mix].error, freedom);
        }
        (beyond > tail ? low : high) = reach;
    }
    return high;
}

}  // namespace

bool Estimate::is_beyond(double least) const {
    return std::abs(size) >= std::max(least, least / 2 + margin);
}

Estimate estimate_change(const Series& values, const std::vector<Series>& shapes, std::size_t knots,
                         double chance) {
    static const std::vector<NoiseMix> mixes = noise_mixes();
    std::vector<Series> columns{Series(values.size(), 1)};
    columns.insert(columns.end(), shapes.begin(), shapes.end());
    columns.push_back(centred(values));
    const auto count = static_cast<double>(values.size());
    const double freedom = std::max(count - static_cast<double>(1 + shapes.size() + knots), 1.0);

    std::vector<MixFit> fits;
    fits.reserve(mixes.size());
    for (const NoiseMix& mix : mixes) fits.push_back(fit_under(mix, columns, freedom));
    const double best = std::ranges::max(fits, {}, &MixFit::log_weight).log_weight;
    double total = 0;
    for (const MixFit& fit : fits) total += std::exp(fit.log_weight - best);

    Estimate estimate{.evidence = best + std::log(total) - static_cast<double>(knots) * std::log(count)};
    Series weights;
    for (const MixFit& fit : fits) {
        weights.push_back(std::exp(fit.log_weight - best) / total);
        estimate.size += weights.back() * fit.size;
    }
    estimate.margin = reach_of(fits, weights, estimate.size, freedom, chance / 2);
    return estimate;
}

}  // namespace backlash::stats
