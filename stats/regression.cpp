#include "stats/regression.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace backlash::stats {
namespace {

/// Medians of blocks shed outliers, and the controls' own noise, which would shrink the powers.
Series block_levels(const Series& values, const std::vector<std::size_t>& rows) {
    constexpr std::size_t most_blocks = 24;
    const std::size_t blocks = std::min(rows.size(), most_blocks);
    Series levels;
    for (std::size_t block = 0; block < blocks; ++block) {
        Series some;
        for (std::size_t i = block * rows.size() / blocks; i < (block + 1) * rows.size() / blocks; ++i) {
            some.push_back(values[rows[i]]);
        }
        levels.push_back(std::log(median(some)));
    }
    return centred(levels);
}

/// Least squares with weights that are not negative and add up to 1. It moves weight from one covariate to
/// another for as long as that helps, which finds the best, since the problem is convex.
Series best_mixture(const std::vector<Series>& covariates, Series residuals) {
    constexpr int sweeps = 200;
    Series weights(covariates.size());
    weights.back() = 1;
    residuals = differences_of(residuals, covariates.back());
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (std::size_t to = 0; to < weights.size(); ++to) {
            for (std::size_t from = to + 1; from < weights.size(); ++from) {
                const Series way = differences_of(covariates[to], covariates[from]);
                const double squares = sum_of_squares(way);
                if (squares == 0) continue;
                const double best =
                    std::inner_product(way.begin(), way.end(), residuals.begin(), 0.0) / squares;
                const double moved = std::clamp(best, -weights[to], weights[from]);
                weights[to] += moved;
                weights[from] -= moved;
                for (std::size_t i = 0; i < way.size(); ++i) residuals[i] -= moved * way[i];
            }
        }
    }
    return weights;
}

}  // namespace

Adjustment regress_on(const std::vector<Series>& controls, const Series& times) {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < times.size(); ++row) {
        const auto is_known = [&](const Series& values) { return is_a_time(values[row]); };
        if (is_known(times) && std::ranges::all_of(controls, is_known)) rows.push_back(row);
    }
    const Series levels = block_levels(times, rows);
    std::vector<Series> covariates;
    covariates.reserve(controls.size() + 1);
    for (const Series& control : controls) covariates.push_back(block_levels(control, rows));
    covariates.emplace_back(levels.size());  // the part of the job that follows no control

    Adjustment adjustment{best_mixture(covariates, levels), Series(times.size(), 1)};
    adjustment.powers.pop_back();
    for (std::size_t i = 0; i < controls.size(); ++i) {
        for (std::size_t row = 0; row < times.size(); ++row) {
            adjustment.divisor[row] *= std::pow(controls[i][row], adjustment.powers[i]);
        }
    }
    return adjustment;
}

}  // namespace backlash::stats
