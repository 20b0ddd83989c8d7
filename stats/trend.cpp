#include "stats/trend.hpp"

#include <algorithm>
#include <cmath>

#include "stats/level_change.hpp"
#include "stats/period.hpp"

namespace backlash::stats {
namespace {

constexpr std::size_t fewest_points = 8;
/// The fits take time in the square of the points, and more points tell no more about a shape.
constexpr std::size_t most_bins = 256;
/// Short cycles vanish in bins, so they are looked for in this many of the last points.
constexpr std::size_t points_for_short_cycles = 2048;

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

class TrendFinder {
public:
    TrendFinder(const Series& positions, const Series& logs, Bins bins, double threshold)
        : positions_(positions),
          logs_(logs),
          least_(std::log1p(threshold)),
          warmup_(warmup_bins(bins.logs)),
          first_log_(bins.logs.front()),
          starts_(std::move(bins.starts)),
          values_(without_spikes(slice(bins.logs, warmup_, bins.logs.size()))) {}

    Trend find() const {
        const LevelChange best = fit_level_change(values_, true);
        const LevelChange lasting = best.shape == SeriesShape::transient ? lasting_change_beside(best) : best;
        if (const auto rise = rise_after(lasting); rise && is_real(*rise)) return trend_of(*rise);
        if (is_real(lasting)) return trend_of(lasting);
        if (const auto cycle = periodic()) return *cycle;
        if (is_real(best)) return trend_of(best);
        if (warmup_ > 0) return warmup_until(0, median(slice(values_, 0, values_.size() / 4)));
        return {.shape = SeriesShape::steady, .ratio = ratio_of(lasting)};
    }

    Trend guess() const {
        const LevelChange best = fit_level_change(values_, true);
        if (const auto rise = rise_after(best); rise && rise->size >= least_) return trend_of(*rise);
        return std::abs(best.size) >= least_ ? trend_of(best) : Trend{.shape = SeriesShape::steady};
    }

private:
    /// The bins at the start that are slower than what follows them.
    std::size_t warmup_bins(const Series& logs) const {
        const std::size_t most =
            std::min(std::max<std::size_t>(logs.size() / 6, 2), logs.size() - fewest_points);
        if (most == 0) return 0;
        const double limit = median(slice(logs, most, 2 * most)) + std::max(least_, 3 * local_noise(logs));
        std::size_t length = 0;
        while (length < most && logs[length] > limit) ++length;
        return length;
    }

    bool is_real(const LevelChange& change) const {
        return std::abs(change.size) >= std::max(least_, change.margin);
    }

    static Ratio ratio_of(const LevelChange& change) {
        return {std::exp(change.size), std::exp(change.size - change.margin),
                std::exp(change.size + change.margin)};
    }

    /// A large transient must not hide a smaller change that lasts.
    LevelChange lasting_change_beside(const LevelChange& transient) const {
        if (!is_real(transient)) return fit_level_change(values_, false);
        Series rest = values_;
        const Series before = slice(rest, 0, transient.last_before + 1);
        const double excess = median(slice(rest, before.size(), transient.last + 1)) - median(before);
        for (std::size_t i = 0; i < rest.size(); ++i) rest[i] -= excess * transient.progress(i);
        return fit_level_change(without_spikes(rest), false);
    }

    /// Nor must a speed-up hide a smaller slowdown after it.
    std::optional<LevelChange> rise_after(const LevelChange& fall) const {
        if (fall.shape == SeriesShape::transient || fall.size > -least_ ||
            fall.last + fewest_points > values_.size()) {
            return std::nullopt;
        }
        LevelChange rise = fit_level_change(slice(values_, fall.last, values_.size()), false);
        rise.last_before += fall.last;
        rise.last += fall.last;
        rise.margin *= 2;  // the search starts from a low that was picked for being low
        return rise.size > 0 ? std::optional(rise) : std::nullopt;
    }

    std::size_t point_of(std::size_t bin) const { return starts_[warmup_ + bin]; }

    /// A ramp that starts gently has left the early level before the straight line does.
    std::size_t onset_of(const LevelChange& change) const {
        std::size_t onset = change.last_before + 1;
        if (change.shape != SeriesShape::ramp || onset < fewest_points) return onset;
        const Series early = slice(values_, 0, onset * 3 / 4);
        const double level = median(early);
        const double clear = std::max(3 * local_noise(early), std::abs(change.size) / 200);
        while (onset > early.size() && (values_[onset - 1] - level) * std::copysign(1, change.size) > clear) {
            --onset;
        }
        return onset;
    }

    Trend warmup_until(std::size_t bin, double late_log) const {
        return {
            .shape = SeriesShape::warmup, .end = point_of(bin), .ratio = {std::exp(late_log - first_log_)}};
    }

    Trend trend_of(const LevelChange& change) const {
        const std::size_t count = values_.size();
        const bool falls_at_start = change.shape != SeriesShape::transient && change.size < 0 &&
                                    change.last_before <= count / 10 && change.last <= count / 2;
        if (falls_at_start) return warmup_until(change.last, median(slice(values_, change.last, count)));
        return {change.shape, point_of(onset_of(change)), point_of(change.last), ratio_of(change)};
    }

    std::optional<Trend> periodic_in(const Series& logs, std::size_t first_point) const {
        const auto cycle = find_cycle(logs);
        if (!cycle || cycle->height < least_) return std::nullopt;
        const double spacing =
            (positions_.back() - positions_[first_point]) / static_cast<double>(logs.size() - 1);
        return Trend{.shape = SeriesShape::periodic,
                     .ratio = {std::exp(cycle->height)},
                     .period = static_cast<double>(cycle->points) * spacing};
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

SeriesReport report_of(std::string name, const Trend& trend, const Series& positions, const Series& labels) {
    SeriesReport report{.name = std::move(name), .shape = trend.shape};
    if (trend.shape == SeriesShape::too_short) return report;
    report.ratio = trend.ratio.ratio;
    report.low = trend.ratio.low;
    report.high = trend.ratio.high;
    if (trend.shape == SeriesShape::periodic) {
        report.period =
            trend.period * (labels.back() - labels.front()) / (positions.back() - positions.front());
    } else if (trend.shape != SeriesShape::steady) {
        report.onset = labels[trend.onset];
        report.end = labels[trend.end];
    }
    return report;
}

void add_tracks(SeriesReport& report, Track times) {
    report.track = std::move(times);
    if (report.shape == SeriesShape::too_short) return;
    const auto& [labels, values] = report.track;
    const auto point_at = [&labels = labels](double label) {
        return static_cast<std::size_t>(std::ranges::lower_bound(labels, label) - labels.begin());
    };
    if (!report.onset || report.shape == SeriesShape::warmup) {
        const std::size_t start = std::min(point_at(report.end.value_or(labels.front())), labels.size() - 1);
        const double level = median(slice(values, start, values.size()));
        report.fit = {{labels[start], labels.back()}, {level, level}};
        return;
    }
    const std::size_t onset = std::max<std::size_t>(point_at(*report.onset), 1);
    const double early = median(slice(values, 0, onset));
    const double late = early * *report.ratio;
    if (report.shape == SeriesShape::transient) {
        report.fit = {
            {labels.front(), labels[onset - 1], *report.onset, *report.end, *report.end, labels.back()},
            {early, early, late, late, early, early}};
    } else {
        report.fit = {{labels.front(), labels[onset - 1], *report.end, labels.back()},
                      {early, early, late, late}};
    }
}

}  // namespace backlash::stats
