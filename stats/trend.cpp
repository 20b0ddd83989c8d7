#include "stats/trend.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>
#include <utility>

#include "stats/noise.hpp"
#include "stats/period.hpp"
#include "stats/warmup.hpp"

namespace backlash::stats {
namespace {

constexpr std::size_t fewest_points = 8;
/// More points tell no more about a shape.
constexpr std::size_t most_bins = 256;
/// Short cycles vanish in bins, so they are looked for in this many of the last points.
constexpr std::size_t points_for_short_cycles = 2048;
/// In standard deviations.
constexpr double clear_of_noise = 3;

/// Log times. Those of a long series are the medians of bins of equal width.
struct Bins {
    Series logs;
    std::vector<std::size_t> starts;  // the first point of each
};

Bins binned(const Series& positions, const Series& logs) {
    const double width = (positions.back() - positions.front()) / most_bins;
    const auto bin_of = [&](std::size_t point) {
        if (logs.size() <= most_bins) return point;
        return std::min(static_cast<std::size_t>((positions[point] - positions.front()) / width),
                        most_bins - 1);
    };
    Bins bins;
    for (std::size_t start = 0, next = 1; next <= logs.size(); ++next) {
        if (next < logs.size() && bin_of(next) == bin_of(start)) continue;
        bins.logs.push_back(median(slice(logs, start, next)));
        bins.starts.push_back(std::exchange(start, next));
    }
    return bins;
}

/// A change, with the part of the series in which it was found.
struct Candidate {
    Series values;
    std::size_t first_bin = 0;
    Change change;
};

Candidate best_in(Series values, Transients transients, std::size_t first_bin = 0) {
    const Change change = best_change(values, transients);
    return {std::move(values), first_bin, change};
}

struct Stages {
    std::vector<Change> changes;
    Series levels;  // the fit at each point
    Change whole;
};

/// The steps between the segments, and the ramps within them.
Stages stages_in(const Series& values, const std::vector<Segment>& segments) {
    constexpr double uncertainty_of_a_rise = 12;  // along a fitted line, against its mean
    Stages stages{.levels = levels_of(segments)};
    const double unit = unit_margin(differences_of(values, stages.levels), segments.size() - 1);
    const auto change = [&](SeriesShape shape, std::size_t from, std::size_t to, double uncertainty) {
        return Change{shape, from, to, stages.levels[to] - stages.levels[from],
                      unit * std::sqrt(uncertainty)};
    };
    for (std::size_t i = 0; i < segments.size(); ++i) {
        const Segment& one = segments[i];
        if (i > 0) {
            stages.changes.push_back(change(SeriesShape::step, one.from - 1, one.from,
                                            segments[i - 1].uncertainty() + one.uncertainty()));
        }
        stages.changes.push_back(change(SeriesShape::ramp, one.from, one.to - 1,
                                        uncertainty_of_a_rise / static_cast<double>(one.length())));
    }
    stages.whole = change(SeriesShape::ramp, 0, values.size() - 1,
                          segments.front().uncertainty() + segments.back().uncertainty());
    return stages;
}

/// A ramp that starts gently has left the early level before the straight line does.
std::size_t onset_of(const Change& change, const Series& values) {
    constexpr double least_share_of_ramp = 0.005;  // for a series with next to no noise
    std::size_t onset = change.last_before + 1;
    if (change.shape != SeriesShape::ramp || onset < fewest_points) return onset;
    const Series early = slice(values, 0, onset * 3 / 4);
    const double level = median(early);
    const double clear =
        std::max(clear_of_noise * local_noise(early), least_share_of_ramp * std::abs(change.size));
    while (onset > early.size() && (values[onset - 1] - level) * std::copysign(1, change.size) > clear) {
        --onset;
    }
    return onset;
}

class TrendFinder {
public:
    TrendFinder(const Series& positions, const Series& logs, Bins bins, double threshold)
        : positions_(positions),
          logs_(logs),
          least_(std::log1p(threshold)),
          warmup_(warmup_in(bins.logs)),
          first_log_(bins.logs.front()),
          starts_(std::move(bins.starts)),
          values_(without_spikes(slice(bins.logs, warmup_, bins.logs.size()))) {}

    Trend find() const {
        const Candidate best = best_in(values_, Transients::allowed);
        const Candidate lasting =
            best.change.shape == SeriesShape::transient ? lasting_change_beside(best.change) : best;
        if (const auto rise = rise_after(lasting.change); rise && is_real(rise->change)) {
            return trend_of(*rise);
        }
        if (is_real(lasting.change)) return trend_of(lasting);
        if (const auto cycle = periodic()) return *cycle;
        if (is_real(best.change)) return trend_of(best);
        if (warmup_ > 0) return warmup_until(0, median(slice(values_, 0, values_.size() / 4)));
        return level({.shape = SeriesShape::steady,
                      .ratio = ratio_from_log(lasting.change.size, lasting.change.margin)});
    }

    Trend guess() const {
        const Candidate best = best_in(values_, Transients::allowed);
        if (const auto rise = rise_after(best.change); rise && rise->change.size >= least_) {
            return trend_of(*rise);
        }
        return std::abs(best.change.size) >= least_ ? trend_of(best) : level({.shape = SeriesShape::steady});
    }

private:
    /// It is held against the first third only, since the end may be slower than any warm-up.
    std::size_t warmup_in(const Series& logs) const {
        Series times = slice(logs, 0, std::max(logs.size() / 6 * 2, fewest_for_warmup));
        for (double& time : times) time = std::exp(time);
        const double tolerance = std::expm1(std::max(least_, clear_of_noise * local_noise(logs)));
        return std::min(warmup_length(times, tolerance), logs.size() - fewest_points);
    }

    bool is_real(const Change& change) const {
        return std::abs(change.size) >= std::max(least_, change.margin);
    }

    /// A large transient must not hide a smaller change that lasts.
    Candidate lasting_change_beside(const Change& transient) const {
        if (!is_real(transient)) return best_in(values_, Transients::excluded);
        Series rest = values_;
        const Series before = slice(rest, 0, transient.last_before + 1);
        const double excess = median(slice(rest, before.size(), transient.last + 1)) - median(before);
        for (std::size_t i = 0; i < rest.size(); ++i) rest[i] -= excess * transient.progress(i);
        return best_in(without_spikes(rest), Transients::excluded);
    }

    /// Nor must a speed-up hide a smaller slowdown after it.
    std::optional<Candidate> rise_after(const Change& fall) const {
        if (fall.shape == SeriesShape::transient || fall.size > -least_ ||
            fall.last + fewest_points > values_.size()) {
            return std::nullopt;
        }
        Candidate rise = best_in(slice(values_, fall.last, values_.size()), Transients::excluded, fall.last);
        rise.change.margin *= 2;  // the search starts from a low that was picked for being low
        return rise.change.size > 0 ? std::optional(std::move(rise)) : std::nullopt;
    }

    /// A change that lasts may have come in stages, if they halve the misfit. The partition is made coarser
    /// until each is real and a fair part of the whole, so that the machine's wandering does not move the
    /// onset.
    Stages stages_of(const Candidate& found) const {
        constexpr double least_share = 0.15;
        constexpr double least_noise = 1e-4;  // a made-up series may have none
        const Change& whole = found.change;
        const Series levels = levels_of(found.values, whole);
        // Without the worst bin, which may straddle a step.
        const auto misfit_of = [&](const Series& fit) {
            const Series residuals = differences_of(found.values, fit);
            const auto [least, most] = std::ranges::minmax(residuals);
            return sum_of_squares(residuals) - std::max(least * least, most * most);
        };
        for (double noise = std::max(local_noise(found.values), least_noise);
             whole.shape != SeriesShape::transient; noise *= 2) {
            Stages stages = stages_in(found.values, segments_of(found.values, noise));
            const double least = std::max(least_, least_share * std::abs(stages.whole.size));
            double neglected = 0;
            std::erase_if(stages.changes, [&](const Change& stage) {
                if (std::abs(stage.size) < least) neglected += std::abs(stage.size);
                return std::abs(stage.size) < least;
            });
            if (stages.changes.size() < 2 || misfit_of(stages.levels) > misfit_of(levels) / 2) break;
            if (neglected < least && is_real(stages.whole) && stages.whole.size * whole.size > 0 &&
                stages.changes.front().size * whole.size > 0 &&
                std::ranges::all_of(stages.changes, [&](const Change& stage) { return is_real(stage); })) {
                return stages;
            }
        }
        return {{whole}, levels, whole};
    }

    std::size_t point_of(std::size_t bin) const { return starts_[warmup_ + bin]; }

    Trend level(Trend trend) const {
        const double time = std::exp(median(values_));
        trend.fit = {{point_of(0), time}, {logs_.size() - 1, time}};
        return trend;
    }

    Trend warmup_until(std::size_t bin, double late_log) const {
        const double late = std::exp(late_log);
        return {.shape = SeriesShape::warmup,
                .end = point_of(bin),
                .ratio = {std::exp(late_log - first_log_)},
                .settled = point_of(bin),
                .fit = {{0, std::exp(first_log_)}, {point_of(bin), late}, {logs_.size() - 1, late}}};
    }

    std::vector<Corner> corners_of(const Stages& fit, std::size_t first_bin) const {
        std::set<std::size_t> bins{0};
        for (const Change& change : fit.changes) {
            bins.insert({change.last_before, change.last});
            if (change.shape == SeriesShape::transient) {
                bins.insert({change.last_before + 1, change.last + 1});
            }
        }
        std::vector<Corner> corners;
        corners.reserve(bins.size() + 1);
        for (const std::size_t bin : bins) {
            corners.push_back({point_of(first_bin + bin), std::exp(fit.levels[bin])});
        }
        if (corners.back().point + 1 < logs_.size()) {
            corners.push_back({logs_.size() - 1, std::exp(fit.levels.back())});
        }
        return corners;
    }

    Trend trend_of(const Candidate& found) const {
        const Change& change = found.change;
        const std::size_t count = values_.size();
        // A fall that starts in the first tenth and is over by the middle is a long warm-up.
        const bool falls_at_start = change.shape != SeriesShape::transient && change.size < 0 &&
                                    change.last_before <= count / 10 && change.last <= count / 2;
        if (falls_at_start) return warmup_until(change.last, median(slice(values_, change.last, count)));

        const Stages fit = stages_of(found);
        const auto magnitude = [](const Change& stage) { return std::abs(stage.size); };
        // Ramps that follow each other are one that bends, and it may have begun with a slight one.
        std::size_t stages = 1;
        for (std::size_t i = 1; i < fit.changes.size(); ++i) {
            const auto& [one, next] = std::tie(fit.changes[i - 1], fit.changes[i]);
            const bool bends =
                one.shape == SeriesShape::ramp && next.shape == one.shape && next.last_before == one.last + 1;
            stages += bends ? 0 : 1;
        }
        std::size_t onset = onset_of(fit.changes.front(), found.values);
        if (fit.changes.front().shape == SeriesShape::ramp) {
            onset = std::min(onset, onset_of(change, found.values));
        }
        return {.shape = std::ranges::max(fit.changes, {}, magnitude).shape,
                .onset = point_of(found.first_bin + onset),
                .end = point_of(found.first_bin + fit.changes.back().last),
                .ratio = ratio_from_log(fit.whole.size, fit.whole.margin),
                .stages = stages,
                .fit = corners_of(fit, found.first_bin)};
    }

    std::optional<Trend> periodic_in(const Series& logs, std::size_t first_point) const {
        const auto cycle = find_cycle(logs);
        if (!cycle || cycle->height < least_) return std::nullopt;
        const double spacing =
            (positions_.back() - positions_[first_point]) / static_cast<double>(logs.size() - 1);
        return level({.shape = SeriesShape::periodic,
                      .ratio = {std::exp(cycle->height)},
                      .period = static_cast<double>(cycle->points) * spacing});
    }

    std::optional<Trend> periodic() const {
        const std::size_t first =
            std::max(point_of(0), logs_.size() - std::min(logs_.size(), points_for_short_cycles));
        const auto in_points = periodic_in(slice(logs_, first, logs_.size()), first);
        return in_points ? in_points : periodic_in(values_, point_of(0));
    }

    const Series& positions_;
    const Series& logs_;
    double least_;
    std::size_t warmup_;
    double first_log_;
    std::vector<std::size_t> starts_;
    Series values_;  // the bins after the warm-up, without spikes
};

Trend trend_by(Trend (TrendFinder::*method)() const, const Series& positions, const Series& times,
               double threshold) {
    if (times.size() < fewest_points || positions.back() <= positions.front()) return {};
    const Series logs = logarithms(times);
    Bins bins = binned(positions, logs);
    if (bins.logs.size() < fewest_points) return {};
    return (TrendFinder(positions, logs, std::move(bins), threshold).*method)();
}

}  // namespace

Trend find_trend(const Series& positions, const Series& times, double threshold) {
    return trend_by(&TrendFinder::find, positions, times, threshold);
}

Trend guess_trend(const Series& positions, const Series& times, double threshold) {
    return trend_by(&TrendFinder::guess, positions, times, threshold);
}

}  // namespace backlash::stats
