#include "readers/progress/running_means.hpp"

#include <algorithm>

#include "readers/progress/clocks.hpp"
#include "stats/descriptive.hpp"

namespace backlash::readers {
namespace {

struct MeanSoFar {
    std::size_t row = 0;
    double count = 0;
    double mean = 0;
    double tick = 0;  // its last digit

    double sum() const { return count * mean; }
    double pace_since(const MeanSoFar& before) const {
        return (sum() - before.sum()) / (count - before.count);
    }
};

using Means = std::vector<MeanSoFar>;

/// None if their sum falls, which the noise of any other timing soon makes it do.
Means means_in(const LoggedColumn& column, double resolution, const Series& steps) {
    // A count from 0 is one behind: 0, 10, 20 or 9, 19, 29.
    double count = steps[0] == 0 || steps[0] + 1 == steps[1] ? 1 : 0;
    Means means;
    double stride = 1;
    for (std::size_t row = 0; row < steps.size(); ++row) {
        if (!std::isnan(steps[row])) stride = steps[row];
        count += stride;
        const double mean = column.values[row];
        if (std::isnan(mean) || count <= 0) continue;
        const MeanSoFar now{row, count, mean,
                            resolution * (column.quantity == Quantity::rate ? mean * mean : 1)};
        if (!means.empty() && now.sum() + count * (now.tick + means.back().tick) / 2 < means.back().sum()) {
            return {};
        }
        means.push_back(now);
    }
    return means;
}

Series paces_in(const Means& means, std::size_t from, std::size_t to) {
    Series paces;
    for (std::size_t i = from + 1; i <= to; ++i) paces.push_back(means[i].pace_since(means[i - 1]));
    return paces;
}

/// A slow first step fades from a mean as 1/n, so that the paces are level where the means are far from it.
/// This is how many times more level.
double fading_in(const Means& means) {
    constexpr double least_fall = 1.3;  // more than noise makes
    const std::size_t early = std::min(means.size() - 1, enough_points);
    if (means.front().mean < least_fall * means[early].mean) return 0;
    constexpr double most_rounding = 0.03;  // a coarser mean shows no shape
    const Series paces = paces_in(means, 0, early);
    const double usual = stats::median(paces);
    Series of_means;
    Series of_paces;
    for (std::size_t i = 1; i <= early; ++i) {
        const MeanSoFar& now = means[i];
        const double rounding =
            std::min(now.tick, most_rounding * now.mean) * now.count / (now.count - means[i - 1].count);
        of_means.push_back(now.mean / means[early].mean - 1);
        of_paces.push_back(std::max(std::abs(paces[i - 1] - usual) - rounding, 0.0) / std::abs(usual));
    }
    return stats::median(std::move(of_means)) / stats::interquartile_mean(std::move(of_paces));
}

/// Of the means, as a share of them. It is taken from the paces' turns, so that a smooth curve has none.
double noise_in(const Means& means, std::size_t from, std::size_t to) {
    const Series paces = paces_in(means, from, to);
    Series noise;
    std::size_t turns = 0;
    for (std::size_t i = 2; i < paces.size(); ++i) {
        const double rise = paces[i] - paces[i - 1];
        const double before = paces[i - 1] - paces[i - 2];
        turns += rise * before < 0 ? 1 : 0;
        noise.push_back(std::abs(rise - before) * (1 - means[from + i].count / means[from + i + 1].count));
    }
    return 3 * turns < noise.size()
               ? 0
               : stats::interquartile_mean(std::move(noise)) / means[(from + to) / 2].mean;
}

/// A mean keeps the noise of every step, so its sum strays further over many rows than over one.
bool keeps_its_noise(const Means& means) {
    const auto straying_over = [&](std::size_t lag) {
        // Third differences, which a ramp does not have.
        Series strays;
        for (std::size_t i = 3 * lag; i < means.size(); ++i) {
            const auto sum = [&](std::size_t lags) { return means[i - lags * lag].sum(); };
            strays.push_back(std::abs(sum(0) - 3 * sum(1) + 3 * sum(2) - sum(3)));
        }
        return stats::median(std::move(strays));
    };
    // It does so by the root of the lag, and other noise not at all; the bound is halfway.
    const std::size_t lag = std::clamp<std::size_t>(means.size() / 10, 2, 8);
    return straying_over(lag) > std::pow(lag, 0.25) * straying_over(1);
}

/// The noise of a mean shrinks as 1/n, so it is some six times larger in the first quarter than in the last
/// half.
bool has_shrinking_noise(const Means& means, bool is_named) {
    const std::size_t last = means.size() - 1;
    if (last < (is_named ? 2 : 4) * enough_points) return false;
    const double rounding = means.back().tick / means.back().mean;
    const double late = std::max(noise_in(means, last / 2, last), rounding);
    // Where rounding hides the noise, a mean that climbs by many ticks is taken at its name.
    constexpr double many_ticks = 8;
    const bool climbs = means.back().mean - means[last / 2].mean > many_ticks * means.back().tick;
    return (is_named && climbs && late < 2 * rounding) ||
           (noise_in(means, 0, last / 4) > 3 * late && keeps_its_noise(means));
}

}  // namespace

bool undo_running_mean(LoggedColumn& column, double resolution, const std::vector<double>& steps) {
    constexpr double clear_fading = 4;
    if (steps.size() < enough_points) return false;
    const Means means = means_in(column, resolution, steps);
    // A job that was resumed may have begun its mean anew, at a count that is not known.
    if (means.size() < enough_points || means[0].count > 2 * (means[1].count - means[0].count)) return false;
    if (!(fading_in(means) > clear_fading) && !has_shrinking_noise(means, names_a_mean(column.name))) {
        return false;
    }

    column.values.assign(steps.size(), missing);
    column.values[means.front().row] = means.front().mean;
    const double total = means.back().sum() - means.front().sum();
    Series roundings;
    const MeanSoFar* start = &means.front();
    for (const MeanSoFar& now : means) {
        const double error = now.count * now.tick;
        const double rise = now.sum() - start->sum();
        if (rise <= pool_length(error, total) || &now == start) continue;
        column.values[now.row] = now.pace_since(*start);
        roundings.push_back(error / rise);
        start = &now;
    }
    column.rounding = roundings.empty() ? 0 : stats::quantile(std::move(roundings), 0.9);
    return true;
}

}  // namespace backlash::readers
