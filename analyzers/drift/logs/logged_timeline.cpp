#include "analyzers/drift/logs/logged_timeline.hpp"

#include <algorithm>
#include <cmath>

#include "analyzers/blame.hpp"
#include "analyzers/drift/symptoms.hpp"

namespace backlash::analyzers {
namespace {

/// A slowdown within this share of the log, either way, began with a signal.
constexpr double reach_of_a_signal = 0.05;

/// Output that the job has buffered arrives in lumps, long after the fact.
bool arrived_promptly(const LoggedSeries& series) {
    constexpr std::size_t fewest_lumps = 20;
    const Series& seconds = series.seconds;
    if (seconds.size() != series.labels.size()) return false;
    const std::size_t largest_lump = seconds.size() / fewest_lumps + 1;
    for (std::size_t row = largest_lump; row < seconds.size(); ++row) {
        if (!(seconds[row] > seconds[row - largest_lump])) return false;
    }
    return true;
}

}  // namespace

LoggedTimeline::LoggedTimeline(const LoggedSeries& logged, const DriftRule& rule)
    : Timeline{logged.labels, logged.labels, arrived_promptly(logged) ? logged.seconds : Series{},
               logged.axis},
      epoch_starts_(logged.epoch_starts),
      rule_(rule) {
    for (const LoggedColumn& column : logged.columns) {
        if (column.quantity == Quantity::denormals) {
            signals[std::string(denormals_in_log) + column.name] = column.values;
        }
    }
}

SeriesReport LoggedTimeline::shape_of(const std::string& name, const Series& by_row, double rounding) const {
    // Rounding can have lowered the early level and raised the late one by half a digit each, or hidden a
    // whole.
    const double threshold = (1 + rule_.threshold) * (1 + rounding / 2) + rounding / 2 - 1;
    return describe(name, by_row, [&](const Series& places, const Series& times) {
        stats::Trend trend = stats::find_trend(places, times, threshold, rule_.chance);
        if (trend.shape == SeriesShape::too_short) return trend;
        if (trend.possible && begins_with_a_signal(places[trend.possible->onset])) {
            // Few of the changes that noise makes fall just there.
            const auto led =
                stats::find_trend(places, times, threshold, rule_.chance / (2 * reach_of_a_signal));
            if (begins_with_a_signal(places[led.onset])) trend = led;
        }
        if (trend.shape != SeriesShape::periodic || !trend.none_above) {
            trend = climb_within_epochs(by_row, places.front(), threshold).value_or(trend);
        }
        if (trend.none_above) trend.none_above = std::max(*trend.none_above, 1 + rounding);
        if (trend.none_above >= stats::widest_bound) trend.none_above.reset();
        return trend;
    });
}

std::optional<SeriesReport> LoggedTimeline::stalls_of(const LoggedColumn& column, SeriesReport& row) const {
    constexpr double longest_stride = 4;  // of the usual ones; beyond it, lines were left out
    if (row.shape == SeriesShape::too_short) return std::nullopt;
    const Series& known = row.track.x;
    const Series strides = stats::differences_of(stats::slice(known, 1, known.size()), known);
    const double usual = stats::median(strides);
    const bool is_thinned = !column.means.empty();
    Series steps(labels.size());
    for (std::size_t i = 0, point = 0; i < steps.size(); ++i) {
        if (!std::isfinite(column.values[i])) continue;
        steps[i] = point == 0 ? usual : std::min(strides[point - 1], longest_stride * usual);
        ++point;
    }
    const stats::StepPoints points{column.values, is_thinned ? column.means : column.values,
                                   is_thinned ? column.peaks : column.values, steps};
    return describe_stalls(row, points, rule_);
}

bool LoggedTimeline::begins_with_a_signal(double onset) const {
    const double reach = reach_of_a_signal * (positions.back() - positions.front());
    return std::ranges::any_of(signals, [&](const auto& signal) {
        const auto before = mean_of(signal.second, {.to = onset - reach});
        const auto after = mean_of(signal.second, {onset + reach, onset + 2 * reach});
        const auto late = mean_of(signal.second, {.from = onset});
        return before && late && *before < negligible_share * *late && after >= decisive_share * *late;
    });
}

std::optional<double> LoggedTimeline::median_of(const Series& by_row, const Period& period) const {
    const Series known = track_of(by_row, period).y;
    return known.empty() ? std::nullopt : std::optional(stats::median(known));
}

std::optional<double> LoggedTimeline::shift_of(const Series& by_row, const SeriesReport& slowdown) const {
    const auto early = median_of(by_row, periods_around(slowdown).early);
    const auto late = median_of(by_row, periods_around(slowdown).late);
    return early > 0 && late ? std::optional(*late / *early) : std::nullopt;
}

// Batches that are sorted by length climb within each epoch. With few epochs, that looks like a
// slowdown.
std::optional<stats::Trend> LoggedTimeline::climb_within_epochs(const Series& by_row, double first,
                                                                double threshold) const {
    constexpr int quarters = 4;
    const Series& starts = epoch_starts_;
    if (starts.empty()) return std::nullopt;
    const double length = starts.front() - first;
    const auto quarter = [&](double start, int which) {
        return track_of(by_row, {start + length * which / quarters, start + length * (which + 1) / quarters})
            .y;
    };
    if (quarter(first, 0).empty() || quarter(first, quarters - 1).empty()) return std::nullopt;
    const double climb = stats::median(quarter(first, quarters - 1)) / stats::median(quarter(first, 0));

    const bool has_just_begun =
        quarter(starts.back(), 0).size() < quarter(first, 0).size() && starts.size() > 1;
    const double last = has_just_begun ? starts.end()[-2] : starts.back();
    Series ratios;
    for (int which = 0; which < quarters; ++which) {
        if (quarter(first, which).empty() || quarter(last, which).empty()) continue;
        ratios.push_back(stats::median(quarter(last, which)) / stats::median(quarter(first, which)));
    }
    if (climb < 1 + threshold || ratios.empty() || stats::median(ratios) >= 1 + threshold) {
        return std::nullopt;
    }
    return stats::Trend{.shape = SeriesShape::periodic,
                        .ratio = {climb},
                        .period = length,
                        .none_above = std::max(std::ranges::max(ratios), 1 + threshold)};
}

// A ramp may begin or end with the series, so each period has a part of it.
Periods periods_around(const SeriesReport& slowdown) {
    constexpr double edge = 0.1;
    const auto [from, to] = slowdown.change;
    const double reach = slowdown.shape == SeriesShape::ramp ? edge * (to - from) : 0;
    return {{slowdown.warmup_end.value_or(-HUGE_VAL), from + reach}, {.from = to - reach}};
}

}  // namespace backlash::analyzers
