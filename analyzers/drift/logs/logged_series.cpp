#include <algorithm>
#include <cmath>

#include "analyzers/blame.hpp"
#include "analyzers/drift/logs/log_findings.hpp"
#include "analyzers/drift/memory_finding.hpp"
#include "cases/case.hpp"
#include "stats/regression.hpp"

namespace backlash::analyzers {
namespace {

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

Timeline timeline_of_log(const LoggedSeries& series) {
    Timeline timeline{series.labels, series.labels, arrived_promptly(series) ? series.seconds : Series{},
                      series.axis};
    for (const LoggedColumn& column : series.columns) {
        if (column.quantity == Quantity::denormals) {
            timeline.signals[std::string(denormals_in_log) + column.name] = column.values;
        }
    }
    return timeline;
}

Periods around(const SeriesReport& slowdown) {
    return {{.to = slowdown.change.from}, {.from = slowdown.change.to}};
}

class SeriesJudge {
public:
    SeriesJudge(const LoggedSeries& series, const Timeline& timeline, double threshold,
                std::vector<SeriesReport>& shapes)
        : series_(series), timeline_(timeline), threshold_(threshold), shapes_(shapes) {
        for (const LoggedColumn& column : series.columns) {
            const auto usual = column.is_timing() ? median_of(column.values) : std::nullopt;
            if (usual) timings_.push_back(&column);
            if (usual && column.is_in_ms) longest_ms_ = std::max(longest_ms_, *usual);
        }
    }

    std::vector<LoggedDrift> judge() {
        const std::size_t first = shapes_.size();
        for (const LoggedColumn* column : timings_) {
            shapes_.emplace_back(shape_of(column->name, column->values, column->rounding)).unit =
                column->is_in_ms ? "ms" : "";
        }
        std::vector<LoggedDrift> drifts;
        std::optional<std::size_t> together;
        for (std::size_t i = 0; i < timings_.size(); ++i) {
            if (auto drift = against_others(*timings_[i])) {
                drifts.push_back(std::move(*drift));
            } else if (const SeriesReport& own = shapes_[first + i]; !matters(*timings_[i], own)) {
                continue;
            } else if (together) {
                drifts[*together].finding.summary.emplace_back(seen::AlsoSlower{own.name, *own.ratio});
            } else {
                together = drifts.size();
                drifts.push_back(drift_of(*timings_[i], own, ""));
            }
        }
        return drifts;
    }

private:
    std::optional<double> median_of(const Series& by_row, const Period& period = {}) const {
        const Series known = timeline_.track_of(by_row, period).y;
        return known.empty() ? std::nullopt : std::optional(stats::median(known));
    }

    /// Batches that are sorted by length climb within each epoch. With few epochs, that looks like a
    /// slowdown.
    std::optional<stats::Trend> climb_within_epochs(const Series& by_row, double first,
                                                    double threshold) const {
        constexpr int quarters = 4;
        const Series& starts = series_.epoch_starts;
        if (starts.empty()) return std::nullopt;
        const double length = starts.front() - first;
        const auto quarter = [&](double start, int which) {
            return timeline_
                .track_of(by_row,
                          {start + length * which / quarters, start + length * (which + 1) / quarters})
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
        return stats::Trend{.shape = SeriesShape::periodic, .ratio = {climb}, .period = length};
    }

    SeriesReport shape_of(const std::string& name, const Series& by_row, double rounding) const {
        // Rounding can have lowered the early level and raised the late one by half a digit each.
        const double threshold = (1 + threshold_) * (1 + rounding / 2) + rounding / 2 - 1;
        return timeline_.describe(name, by_row, [&](const Series& labels, const Series& times) {
            stats::Trend trend = stats::find_trend(labels, times, threshold);
            if (trend.shape == SeriesShape::too_short || trend.shape == SeriesShape::periodic) return trend;
            return climb_within_epochs(by_row, labels.front(), threshold).value_or(trend);
        });
    }

    /// Whether the column itself became slower there, by an amount that the longest column would notice.
    bool matters(const LoggedColumn& column, const SeriesReport& shape) const {
        constexpr double least_share = 0.01;
        if (!shape.is_slowdown()) return false;
        const auto early = median_of(column.values, around(shape).early);
        const auto late = median_of(column.values, around(shape).late);
        return early && late >= *early * (1 + threshold_ / 2) &&
               (!column.is_in_ms || *late - *early >= least_share * longest_ms_);
    }

    /// The forward pass is the best control, since no optimiser's state can slow it.
    std::optional<LoggedDrift> against_others(const LoggedColumn& column) {
        std::vector<const LoggedColumn*> others = timings_;
        std::erase_if(others, [&](const LoggedColumn* other) {
            return other == &column || other->quantity != Quantity::duration;
        });
        if (others.empty() || column.quantity != Quantity::duration) return std::nullopt;
        const auto is_forward = [](const LoggedColumn* other) { return other->pass == pass::fwd; };
        if (const auto forward = std::ranges::find_if(others, is_forward); forward != others.end()) {
            others = {*forward};
        }

        Series sum(series_.labels.size());
        double rounding = column.rounding;
        for (const LoggedColumn* other : others) {
            std::ranges::transform(sum, other->values, sum.begin(), std::plus());
            rounding = std::max(rounding, column.rounding + other->rounding);
        }
        // A sliver of the step, such as the wait for data, says nothing about the machine.
        constexpr double largest_ratio = 20;
        if (median_of(stats::ratios_of(column.values, sum)).value_or(HUGE_VAL) > largest_ratio) {
            return std::nullopt;
        }

        // A phase that waits for memory feels a slow spell of the cores only in part.
        const stats::Adjustment adjustment = stats::regress_on({sum}, column.values);
        const std::string control = others.size() == 1 ? others.front()->name : "the others";
        SeriesReport& shape =
            shapes_.emplace_back(shape_of(column.name + " against " + control,
                                          stats::ratios_of(column.values, adjustment.divisor), rounding));
        shape.against = Named<double>{{control, adjustment.powers.front()}};
        return matters(column, shape) ? std::optional(drift_of(column, shape, control)) : std::nullopt;
    }

    LoggedDrift drift_of(const LoggedColumn& column, const SeriesReport& shape,
                         const std::string& against) const {
        const Series& labels = series_.labels;
        // "Epoch 3 took 5 s" names its column no better.
        const std::string name = column.name == "took" ? series_.axis : column.name;
        return {.finding = Finding{.kind = FindingKind::drift,
                                   .summary = {seen::Slowdown{name, shape.size(), onset_in(shape), against}},
                                   .pass = column.pass,
                                   .onset = shape.onset}
                               .sized(shape.size()),
                .signals = timeline_.shifts(around(shape)),
                .is_relative = !against.empty(),
                .is_sudden = shape.shape != SeriesShape::ramp,
                .onset_share = (*shape.onset - labels.front()) / (labels.back() - labels.front()),
                .onset_seconds = series_.axis == "second" ? shape.onset : shape.onset_seconds};
    }

    const LoggedSeries& series_;
    const Timeline& timeline_;
    double threshold_;
    std::vector<SeriesReport>& shapes_;
    std::vector<const LoggedColumn*> timings_;
    double longest_ms_ = 0;
};

}  // namespace

std::vector<LoggedDrift> judge_series(const LoggedSeries& series, double threshold, LogResult& log,
                                      Report& report) {
    const Timeline timeline = timeline_of_log(series);
    for (const LoggedColumn& column : series.columns) {
        const auto course =
            column.quantity == Quantity::memory ? timeline.growth_of(column.values) : std::nullopt;
        if (auto finding = memory_finding({.resident = course}, nullptr, std::nullopt)) {
            finding->summary = {growth_in(column.name, *course, series.axis)};
            finding->bytes_per_second.reset();
            report.findings.push_back(std::move(*finding));
        }
        if (column.growth_if_duration >= 1 + threshold) {
            report.unresolved.push_back(
                {"", timed::step, {seen::ClockOrDuration{column.name, *column.growth_if_duration}}});
        }
    }
    const std::size_t first = log.series.size();
    std::vector<LoggedDrift> drifts = SeriesJudge(series, timeline, threshold, log.series).judge();
    for (std::size_t i = first; i < log.series.size() && drifts.empty(); ++i) {
        const SeriesReport& shape = log.series[i];
        if (shape.shape != SeriesShape::steady || shape.ratio < beyond_luck) continue;
        report.unresolved.push_back({"", timed::step, {seen::EndsSlower{shape.name, *shape.ratio}}});
    }
    return drifts;
}

}  // namespace backlash::analyzers
