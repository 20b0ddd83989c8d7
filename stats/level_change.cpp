#include "stats/level_change.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace backlash::stats {
namespace {

/// A richer shape must explain this many times the noise's variance more than a simpler one.
constexpr double price_of_richer_shape = 8;
/// The chance of a wrong interval for one given change. The search tries so many that the best of them is
/// wrong about 1 time in 100.
constexpr double chance_for_one_change = 1e-4;

struct ScoredChange {
    LevelChange change;
    double explained = 0;  // of the sum of squares
    double leverage = 1;   // the sum of squares of the progress around its mean
};

/// Fits any change in constant time, from running sums.
class ChangeFitter {
public:
    explicit ChangeFitter(const Series& values) : count_(static_cast<double>(values.size())) {
        const double centre = mean(values);
        for (std::size_t i = 0; i < values.size(); ++i) {
            sums_.push_back(sums_.back() + values[i] - centre);
            moments_.push_back(moments_.back() + (values[i] - centre) * static_cast<double>(i));
        }
    }

    /// Replaces `best` if this one explains more.
    void offer(LevelChange change, ScoredChange& best) const {
        const std::size_t from = change.last_before + 1;
        const std::size_t to = change.last + 1;
        const auto length = static_cast<double>(to - from);
        double sum = length;
        double squares = length;
        double product = sums_[to] - sums_[from];
        if (change.shape != SeriesShape::transient) {
            const double after = count_ - static_cast<double>(to);
            sum = (length + 1) / 2 + after;
            squares = (length + 1) * (2 * length + 1) / (6 * length) + after;
            product =
                (moments_[to] - moments_[from] - static_cast<double>(change.last_before) * product) / length +
                sums_.back() - sums_[to];
        }
        const double leverage = squares - sum * sum / count_;
        change.size = product / leverage;
        if (change.size * product >= best.explained) best = {change, change.size * product, leverage};
    }

private:
    double count_;
    Series sums_{0};
    Series moments_{0};
};

Series residuals_of(Series values, const LevelChange& change) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] -= change.size * change.progress(i);
    const double centre = mean(values);
    for (double& value : values) value -= centre;
    return values;
}

/// The variance that independent noise would need to move long means as much. A machine's noise wanders on
/// many time scales, so this takes the worst of an AR(1) estimate over blocks of 1, 2, 4... points.
double long_run_variance(Series residuals) {
    constexpr std::size_t fewest_blocks = 12;
    double worst = 1e-10;
    for (double block = 1; block == 1 || residuals.size() >= fewest_blocks; block *= 2) {
        const auto count = static_cast<double>(residuals.size());
        const double squares =
            std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 1e-30);
        const double seen =
            std::inner_product(residuals.begin() + 1, residuals.end(), residuals.begin(), 0.0) / squares;
        // The fit has absorbed some of the correlation. Blocks are too few to be as generous with.
        const double absorbed = (block == 1 ? 3 : 1) * (1 + 3 * seen) / count;
        const double correlation = std::clamp(seen + absorbed, 0.0, 1 - 4 / count);
        worst = std::max(worst, block * squares / (count - 2) * (1 + correlation) / (1 - correlation));

        for (std::size_t i = 0; i < residuals.size() / 2; ++i) {
            residuals[i] = (residuals[2 * i] + residuals[2 * i + 1]) / 2;
        }
        residuals.resize(residuals.size() / 2);
    }
    return worst;
}

}  // namespace

double LevelChange::progress(std::size_t point) const {
    if (point <= last_before) return 0;
    if (shape == SeriesShape::transient) return point <= last ? 1 : 0;
    return std::min(static_cast<double>(point - last_before) / static_cast<double>(last - last_before), 1.0);
}

LevelChange fit_level_change(const Series& values, bool allow_transient) {
    constexpr std::size_t shortest = 3;  // fewer points at a level are outliers
    const ChangeFitter fitter(values);
    const std::size_t count = values.size();
    ScoredChange step;
    ScoredChange ramp;
    ScoredChange transient;
    for (std::size_t before = 0; before + shortest < count; ++before) {
        const bool has_early_level = before + 1 >= shortest;
        if (has_early_level) fitter.offer({SeriesShape::step, before, before + 1}, step);
        for (std::size_t last = before + shortest; last < count; ++last) {
            fitter.offer({SeriesShape::ramp, before, last}, ramp);
            if (allow_transient && has_early_level && last + shortest < count) {
                fitter.offer({SeriesShape::transient, before, last}, transient);
            }
        }
    }

    const ScoredChange closest =
        std::ranges::max(std::array{step, ramp, transient}, {}, &ScoredChange::explained);
    const double variance = long_run_variance(residuals_of(values, closest.change));
    // Between a step and a ramp it is the misfit that is in question, which must not count as wandering.
    const double price = price_of_richer_shape * std::min(variance, 4 * std::pow(local_noise(values), 2));
    ScoredChange chosen = ramp.explained > step.explained + price ? ramp : step;
    if (transient.explained > chosen.explained + price) chosen = transient;

    chosen.change.margin = critical_t(chance_for_one_change, static_cast<double>(count - 4)) *
                           std::sqrt(variance / chosen.leverage);
    return chosen.change;
}

double local_noise(const Series& values) {
    Series bends;
    for (std::size_t i = 2; i < values.size(); ++i) {
        bends.push_back(std::abs(values[i] - 2 * values[i - 1] + values[i - 2]));
    }
    return bends.empty() ? 0 : 1.4826 * median(bends) / std::sqrt(6);
}

Series without_spikes(const Series& values) {
    const std::size_t last = values.size() - 1;
    Series smooth = values;
    for (std::size_t i = 2; i + 2 <= last; ++i) smooth[i] = median({&values[i - 2], &values[i + 2] + 1});
    // Tukey's rule for the ends: between the neighbour and the line through the two neighbours.
    const auto extend = [&](std::size_t point, std::size_t near, std::size_t far) {
        smooth[point] = median({values[point], smooth[near], 3 * smooth[near] - 2 * smooth[far]});
    };
    for (const std::size_t depth : {1, 0}) {
        extend(depth, depth + 1, depth + 2);
        extend(last - depth, last - depth - 1, last - depth - 2);
    }
    const double far = 4 * local_noise(values);
    for (std::size_t i = 0; i <= last; ++i) {
        if (std::abs(values[i] - smooth[i]) <= far) smooth[i] = values[i];
    }
    return smooth;
}

}  // namespace backlash::stats
