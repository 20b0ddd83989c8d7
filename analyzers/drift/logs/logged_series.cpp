#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "analyzers/drift/blame.hpp"
#include "analyzers/drift/growth.hpp"
#include "analyzers/drift/logs/log_findings.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "stats/trend.hpp"

namespace backlash::analyzers {
namespace {

/// The rows in which something has a value.
struct Points {
    Points(const LoggedSeries& series, const Series& by_row) {
        for (std::size_t row = 0; row < series.labels.size(); ++row) {
            if (!std::isfinite(by_row.at(row))) continue;
            labels.push_back(series.labels[row]);
            values.push_back(by_row[row]);
        }
    }

    /// From the first label up to, but without, the second.
    Series between(double from, double to) const {
        const auto at = [&](double label) {
            return values.begin() + (std::ranges::lower_bound(labels, label) - labels.begin());
        };
        return {at(from), at(std::max(from, to))};
    }

    /// The medians before a slowdown and after it.
    std::optional<Shift> shift_over(const SeriesReport& slowdown) const {
        const Series early = between(-HUGE_VAL, *slowdown.onset);
        const Series late = between(*slowdown.end, HUGE_VAL);
        if (early.empty() || late.empty()) return std::nullopt;
        return Shift{stats::median(early), stats::median(late)};
    }

    Series labels;
    Series values;
};

/// Batches that are sorted by length climb within each epoch. With few epochs, that looks like a slowdown.
std::optional<stats::Trend> climb_within_epochs(const LoggedSeries& series, const Points& points,
                                                double threshold) {
    const Series& starts = series.epoch_starts;
    if (starts.empty() || points.labels.empty()) return std::nullopt;
    const double first = points.labels.front();
    const double length = starts.front() - first;
    const auto quarter = [&](double start, int which) {
        return points.between(start + length * which / 4, start + length * (which + 1) / 4);
    };
    if (quarter(first, 0).empty() || quarter(first, 3).empty()) return std::nullopt;
    const double climb = stats::median(quarter(first, 3)) / stats::median(quarter(first, 0));

    const double last = quarter(starts.back(), 0).size() < quarter(first, 0).size() && starts.size() > 1
                            ? starts.end()[-2]
                            : starts.back();
    Series ratios;
    for (const int which : {0, 1, 2, 3}) {
        if (quarter(first, which).empty() || quarter(last, which).empty()) continue;
        ratios.push_back(stats::median(quarter(last, which)) / stats::median(quarter(first, which)));
    }
    if (climb < 1 + threshold || ratios.empty() || stats::median(ratios) >= 1 + threshold)
        return std::nullopt;
    const double level = stats::median(points.values);
    return stats::Trend{.shape = SeriesShape::periodic,
                        .ratio = {climb},
                        .period = length,
                        .fit = {{0, level}, {points.values.size() - 1, level}}};
}

bool is_slowdown(const SeriesReport& series) {
    return (series.shape == SeriesShape::step || series.shape == SeriesShape::ramp) && series.ratio > 1;
}

/// Output that the job has buffered arrives in lumps, long after the fact.
bool arrived_promptly(const LoggedSeries& series) {
    const Series& seconds = series.seconds;
    if (seconds.size() != series.labels.size()) return false;
    const std::size_t largest_lump = seconds.size() / 20 + 1;
    for (std::size_t row = largest_lump; row < seconds.size(); ++row) {
        if (!(seconds[row] > seconds[row - largest_lump])) return false;
    }
    return true;
}

class SeriesJudge {
public:
    SeriesJudge(const LoggedSeries& series, double threshold, Report& report)
        : series_(series), threshold_(threshold), report_(report), is_prompt_(arrived_promptly(series)) {
        for (const LoggedColumn& column : series.columns) {
            const Points points(series, column.values);
            if (!column.is_timing() || points.values.empty()) continue;
            if (std::ranges::min(points.values) <= 0) throw std::invalid_argument("a time is not positive");
            timings_.push_back(&column);
            if (column.is_in_ms) longest_ms_ = std::max(longest_ms_, stats::median(points.values));
        }
    }

    std::vector<LoggedDrift> judge() {
        std::vector<SeriesReport> own;
        own.reserve(timings_.size());
        for (const LoggedColumn* column : timings_) {
            own.push_back(
                report_.series.emplace_back(shape_of(column->name, column->values, column->rounding)));
            if (column->is_in_ms) report_.series.back().unit = "ms";
        }

        std::vector<LoggedDrift> drifts;
        std::optional<std::size_t> together;
        for (std::size_t i = 0; i < timings_.size(); ++i) {
            if (auto drift = against_others(*timings_[i])) {
                drifts.push_back(std::move(*drift));
            } else if (!matters(*timings_[i], own[i])) {
                continue;
            } else if (together) {
                drifts[*together].finding.summary +=
                    fmt::format("; {} too, by {}", own[i].name, times(*own[i].ratio));
            } else {
                together = drifts.size();
                drifts.push_back(drift_of(*timings_[i], own[i], ""));
            }
        }
        return drifts;
    }

private:
    SeriesReport shape_of(const std::string& name, const Series& by_row, double rounding) const {
        // Rounding can have lowered the early level and raised the late one by half a digit each.
        const double threshold = (1 + threshold_) * (1 + rounding / 2) + rounding / 2 - 1;
        const Points points(series_, by_row);
        stats::Trend trend = stats::find_trend(points.labels, points.values, threshold);
        if (trend.shape != SeriesShape::too_short && trend.shape != SeriesShape::periodic) {
            trend = climb_within_epochs(series_, points, threshold).value_or(trend);
        }
        SeriesReport shape = stats::report_of(name, trend, points.labels, points.labels);
        shape.axis = series_.axis;
        stats::add_tracks(shape, trend, {points.labels, points.values});
        for (std::size_t row = 0; row < series_.seconds.size() && is_prompt_; ++row) {
            if (std::isfinite(by_row.at(row))) shape.seconds.push_back(series_.seconds[row]);
        }
        return shape;
    }

    /// Whether the column itself became slower there, by an amount that the longest column would notice.
    bool matters(const LoggedColumn& column, const SeriesReport& shape) const {
        constexpr double least_share = 0.01;
        if (!is_slowdown(shape)) return false;
        const auto shift = Points(series_, column.values).shift_over(shape);
        return shift && shift->late >= shift->early * (1 + threshold_ / 2) &&
               (!column.is_in_ms || shift->late - shift->early >= least_share * longest_ms_);
    }

    /// A phase that waits for memory feels a slow spell of the cores only in part, so the plain ratio wanders
    /// with the machine. As with a soak's controls, the baseline gets the power that leaves the series most
    /// even.
    Series evenest_ratios(const Series& own, const Series& baseline) const {
        std::vector<Series> candidates;
        for (const double power : {1.0, 0.75, 0.5}) {
            Series& ratios = candidates.emplace_back(own);
            for (std::size_t row = 0; row < own.size(); ++row) ratios[row] /= std::pow(baseline[row], power);
        }
        return std::ranges::min(candidates, {}, [&](const Series& ratios) {
            return stats::unevenness(Points(series_, ratios).values);
        });
    }

    /// The forward pass is the best baseline, since no optimiser's state can slow it.
    std::optional<LoggedDrift> against_others(const LoggedColumn& column) {
        std::vector<const LoggedColumn*> others = timings_;
        std::erase_if(others, [&](const LoggedColumn* other) {
            return other == &column || other->quantity != Quantity::duration;
        });
        if (others.empty() || column.quantity != Quantity::duration) return std::nullopt;
        const auto is_forward = [](const LoggedColumn* other) { return other->pass == "fwd"; };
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
        const Series plain = stats::ratios_of(column.values, sum);
        const Series known = Points(series_, plain).values;
        constexpr double largest_ratio = 20;
        if (known.empty() || stats::median(known) > largest_ratio) return std::nullopt;

        const std::string baseline = others.size() == 1 ? others.front()->name : "the others";
        const std::string name = column.name + " against " + baseline;
        SeriesReport shape = shape_of(name, plain, rounding);
        if (shape.shape == SeriesShape::steady && shape.ratio >= 1 + threshold_) {
            const SeriesReport closer = shape_of(name, evenest_ratios(column.values, sum), rounding);
            if (is_slowdown(closer)) shape = closer;
        }
        report_.series.push_back(shape);
        if (!matters(column, shape)) return std::nullopt;
        LoggedDrift drift = drift_of(column, shape, " against " + baseline);
        drift.is_relative = true;
        return drift;
    }

    LoggedDrift drift_of(const LoggedColumn& column, const SeriesReport& shape,
                         const std::string& against) const {
        const std::string course =
            shape.shape == SeriesShape::ramp
                ? fmt::format("gradually from {} {:.0f} to {:.0f}", series_.axis, *shape.onset, *shape.end)
                : fmt::format("suddenly at {} {:.0f}", series_.axis, *shape.onset);
        LoggedDrift drift{
            {.kind = FindingKind::drift,
             .summary = fmt::format("{} became {} slower {}{}, {}",
                                    column.name == "took" ? "the " + series_.axis : column.name,
                                    times(*shape.ratio), bounds(*shape.low, *shape.high), against, course),
             .pass = column.pass,
             .ratio = shape.ratio,
             .low = shape.low,
             .high = shape.high,
             .onset = shape.onset,
             .causes = signs_of(shape)}};
        drift.is_sudden = shape.shape != SeriesShape::ramp;
        const Series& labels = series_.labels;
        drift.onset_share = (*shape.onset - labels.front()) / (labels.back() - labels.front());
        if (series_.axis == "second") drift.onset_seconds = shape.onset;
        if (is_prompt_) {
            drift.onset_seconds = series_.seconds.at(
                static_cast<std::size_t>(std::ranges::lower_bound(labels, *shape.onset) - labels.begin()));
        }
        return drift;
    }

    std::vector<Cause> signs_of(const SeriesReport& shape) const {
        std::vector<Cause> causes;
        for (const LoggedColumn& column : series_.columns) {
            if (column.quantity != Quantity::denormals) continue;
            const auto shift = Points(series_, column.values).shift_over(shape);
            if (!shift || shift->late <= 2 * shift->early) continue;
            causes.push_back({Suspect::denormals, Status::suspected,
                              fmt::format("{} rose from {} to {} with it", column.name, figure(shift->early),
                                          figure(shift->late))});
        }
        rank_with_fixes(causes);
        return causes;
    }

    const LoggedSeries& series_;
    double threshold_;
    Report& report_;
    bool is_prompt_;
    std::vector<const LoggedColumn*> timings_;
    double longest_ms_ = 0;
};

void judge_logged_memory(const LoggedSeries& series, const LoggedColumn& column, Report& report) {
    const Points points(series, column.values);
    if (points.values.size() < 8) return;
    const MemoryCourse course = find_growth(points.labels, points.values);
    if (!is_growing(course)) return;
    Finding& finding = report.findings.emplace_back(Finding{
        .kind = FindingKind::memory,
        .summary =
            fmt::format("{} has grown by {} and gains {} with each {}", column.name,
                        byte_size(course.grown_bytes), byte_size(course.bytes_per_second), series.axis),
        .causes = {{Suspect::leak, Status::suspected, "it keeps its pace to the end of the log"}}});
    rank_with_fixes(finding.causes);
}

}  // namespace

std::vector<LoggedDrift> judge_series(const LoggedSeries& series, double threshold, Report& report) {
    const auto is_out_of_order = [](double one, double next) { return !(one < next); };
    if (std::ranges::adjacent_find(series.labels, is_out_of_order) != series.labels.end()) {
        throw std::invalid_argument("the rows of a series are out of order");
    }
    for (const LoggedColumn& column : series.columns) {
        if (column.values.size() != series.labels.size()) throw std::invalid_argument("a column lacks rows");
        if (column.quantity == Quantity::memory) judge_logged_memory(series, column, report);
        if (column.growth_if_duration >= 1 + threshold) {
            report.unresolved.push_back(
                {"", timed::step,
                 fmt::format(
                     "{} was read as a clock that had a head start, but may be a duration that grew {}; "
                     "give --as clock or --as duration",
                     column.name, times(*column.growth_if_duration))});
        }
    }
    const std::size_t first = report.series.size();
    std::vector<LoggedDrift> drifts = SeriesJudge(series, threshold, report).judge();
    for (std::size_t i = first; i < report.series.size() && drifts.empty(); ++i) {
        const SeriesReport& shape = report.series[i];
        if (shape.shape != SeriesShape::steady || shape.ratio < beyond_luck) continue;
        report.unresolved.push_back(
            {"", timed::step,
             fmt::format("{} ends about {} slower, which its rounding or its noise could have done",
                         shape.name, times(*shape.ratio))});
    }
    return drifts;
}

}  // namespace backlash::analyzers
