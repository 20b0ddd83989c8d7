// Which of a log's columns drifted, and which slowdowns are something else.

#include <algorithm>
#include <cmath>
#include <map>

#include "analyzers/blame.hpp"
#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/logs/log_findings.hpp"
#include "analyzers/drift/memory_finding.hpp"
#include "cases/case.hpp"
#include "stats/regression.hpp"

namespace backlash::analyzers {
namespace {

/// Times that can be held against each other: those in ms, a log's durations without a unit, or any other
/// alone.
using Scale = std::pair<bool, const LoggedColumn*>;

Scale scale_of(const LoggedColumn& column) {
    return {column.is_in_ms, column.is_in_ms || column.quantity == Quantity::duration ? nullptr : &column};
}

Track slowdowns_in(const SeriesReport& row) {
    if (row.seconds.empty() || row.fit.y.empty()) return {};
    return {row.seconds, stats::ratios_of(row.track.y, Series(row.track.y.size(), row.fit.y.front()))};
}

class SeriesJudge {
public:
    SeriesJudge(const LoggedSeries& series, const LoggedTimeline& timeline, double threshold, Report& report)
        : series_(series), timeline_(timeline), threshold_(threshold), report_(report) {
        for (const LoggedColumn& column : series.columns) {
            const auto usual = column.is_timing() ? timeline.median_of(column.values) : std::nullopt;
            if (usual) timings_.push_back(&column);
            if (usual) longest_[scale_of(column)] = std::max(longest_[scale_of(column)], *usual);
        }
    }

    std::vector<LoggedDrift> judge() {
        for (const LoggedColumn* column : timings_) rows.push_back(own_row(*column));
        std::vector<LoggedDrift> drifts;
        std::vector<std::size_t> together;
        for (std::size_t i = 0; i < timings_.size(); ++i) {
            if (rows[i].verdict == SeriesVerdict::slower && is_more_work(i, drifts)) continue;
            if (auto drift = against_others(i)) {
                drifts.push_back(std::move(*drift));
            } else if (rows[i].verdict == SeriesVerdict::slower) {
                together.push_back(i);
            }
        }
        if (!together.empty()) drifts.push_back(drift_of_all(together));
        for (std::size_t i = 0; i < timings_.size(); ++i) add_stalls(i, drifts);
        if (drifts.empty()) add_doubts();
        return drifts;
    }

    /// One for each timing, in their order, and then those that were made of them.
    std::vector<SeriesReport> rows;

private:
    double longest_beside(const LoggedColumn& column) const { return longest_.at(scale_of(column)); }

    /// A tenth of the longest column. A shorter one, such as the wait for data, is too noisy for a bound.
    bool is_most_of_a_step(const LoggedColumn& column) const {
        constexpr double least_share = 0.1;
        return timeline_.median_of(column.values) >= least_share * longest_beside(column);
    }

    /// What the column itself lost where that shape slowed.
    double lost_in(const LoggedColumn& column, const SeriesReport& shape) const {
        const auto early = timeline_.median_of(column.values, periods_around(shape).early);
        const auto late = timeline_.median_of(column.values, periods_around(shape).late);
        return early && late ? *late - *early : 0;
    }

    /// Whether the longest column would notice it.
    bool matters(const LoggedColumn& column, const SeriesReport& shape) const {
        constexpr double least_share = 0.01;
        return is_most_of_a_step(column) || lost_in(column, shape) >= least_share * longest_beside(column);
    }

    SeriesReport own_row(const LoggedColumn& column) const {
        SeriesReport row = timeline_.shape_of(column.name, column.values, column.rounding);
        row.unit = column.is_in_ms ? "ms" : "";
        row.is_rate = column.quantity == Quantity::rate;
        row.speaks_for_the_job = is_most_of_a_step(column);
        if (row.is_slowdown() && !matters(column, row)) row.verdict = SeriesVerdict::minor;
        if (!row.is_slowdown() && column.growth_if_duration >= 1 + threshold_) {
            row.verdict = SeriesVerdict::unsure;
            row.none_above.reset();
        }
        return row;
    }

    /// A throughput that stayed as it was, for long, where the whole step became longer.
    std::optional<std::string> same_throughput(const LoggedColumn& column, const SeriesReport& slowed) const {
        constexpr double least_late_share = 0.1;  // a smoothed throughput would not show less
        if (timeline_.median_of(column.values) < longest_beside(column) ||
            share_done(*slowed.onset) > 1 - least_late_share) {
            return std::nullopt;
        }
        for (std::size_t i = 0; i < timings_.size(); ++i) {
            const bool has_stayed = rows[i].none_above &&
                                    *rows[i].none_above < std::pow(*slowed.ratio, decisive_share) &&
                                    timeline_.shift_of(timings_[i]->values, slowed) < 1 + threshold_;
            if (timings_[i]->quantity == Quantity::rate && has_stayed) return timings_[i]->name;
        }
        return std::nullopt;
    }

    /// Whether the step was given more to do. It may still have drifted, by its time for each unit of that.
    bool is_more_work(std::size_t timing, std::vector<LoggedDrift>& drifts) {
        const LoggedColumn& column = *timings_[timing];
        const SeriesReport slowed = rows[timing];
        const auto throughput = same_throughput(column, slowed);
        const auto work = std::ranges::find_if(series_.columns, [&](const LoggedColumn& one) {
            return one.quantity == Quantity::work && timeline_.shift_of(one.values, slowed) >= 1 + threshold_;
        });
        // A rate may count the work already.
        const bool has_work =
            work != series_.columns.end() && (throughput || column.quantity != Quantity::rate);
        if (!throughput && !has_work) return false;
        rows[timing].verdict = SeriesVerdict::workload;
        const seen::MoreWork more = has_work
                                        ? seen::MoreWork{work->name, timeline_.shift_of(work->values, slowed)}
                                        : seen::MoreWork{*throughput};
        if (!std::exchange(has_told_of_work_, true)) {
            report_.findings.push_back(Finding{.summary = {slowdown_in(column, slowed, ""), more},
                                               .onset = slowed.onset,
                                               .causes = {{causes::workload.name, Status::suspected}}}
                                           .sized(slowed.size()));
        }
        // Rows without steps are a sweep of sizes, whose time need not be in proportion.
        if (throughput || series_.axis == "row") return true;
        Series for_each = stats::ratios_of(column.values, work->values);
        std::ranges::replace_if(for_each, std::not_fn(stats::is_a_time), NAN);
        rows.push_back(timeline_.shape_of(column.name + " over " + work->name, for_each, column.rounding));
        if (rows.back().is_slowdown()) {
            drifts.emplace_back(drift_of(column, rows.back(), slowdown_in(column, rows.back(), work->name)));
        }
        return true;
    }

    void add_stalls(std::size_t timing, std::vector<LoggedDrift>& drifts) {
        const LoggedColumn& column = *timings_[timing];
        auto course =
            rows[timing].speaks_for_the_job ? timeline_.stalls_of(column, rows[timing]) : std::nullopt;
        if (!course || !drifts.empty()) return;
        // The bound on the usual step must not hide a doubt about them.
        course->speaks_for_the_job = course->possible_ratio.has_value();
        const SeriesReport& row = rows.emplace_back(std::move(*course));
        if (!row.is_slowdown()) return;
        seen::Slowdown slowdown = slowdown_in(column, row, "");
        slowdown.is_by_stalls = true;
        drifts.push_back(drift_of(column, row, slowdown));
    }

    /// The forward pass is the best control, since no optimiser's state can slow it.
    std::vector<const LoggedColumn*> controls_for(const LoggedColumn& column) const {
        std::vector<const LoggedColumn*> others = timings_;
        std::erase_if(others, [&](const LoggedColumn* other) {
            return other == &column || other->quantity != Quantity::duration ||
                   column.quantity != Quantity::duration;
        });
        const auto forward = std::ranges::find(others, pass::fwd, &LoggedColumn::pass);
        return forward != others.end() ? std::vector{*forward} : others;
    }

    std::optional<LoggedDrift> against_others(std::size_t timing) {
        const LoggedColumn& column = *timings_[timing];
        const std::vector<const LoggedColumn*> others = controls_for(column);
        if (others.empty() || rows[timing].shape == SeriesShape::too_short) return std::nullopt;
        Series sum(series_.labels.size());
        double rounding = column.rounding;
        for (const LoggedColumn* other : others) {
            std::ranges::transform(sum, other->values, sum.begin(), std::plus());
            rounding = std::max(rounding, column.rounding + other->rounding);
        }
        // A sliver of the step, such as the wait for data, says nothing about the machine.
        constexpr double largest_ratio = 20;
        if (timeline_.median_of(stats::ratios_of(column.values, sum)).value_or(HUGE_VAL) > largest_ratio) {
            return std::nullopt;
        }

        // A phase that waits for memory feels a slow spell of the cores only in part.
        const stats::Adjustment adjustment = stats::regress_on({sum}, column.values);
        const std::string control = others.size() == 1 ? others.front()->name : "the others";
        SeriesReport& row = rows.emplace_back(
            timeline_.shape_of(column.name + " against " + control,
                               stats::ratios_of(column.values, adjustment.divisor), rounding));
        row.against = Named<double>{{control, adjustment.powers.front()}};
        row.speaks_for_the_job = false;
        if (!row.is_slowdown()) return std::nullopt;
        // One phase can feel the machine several times as much as another, so the control must have stayed.
        const double own = std::log(timeline_.shift_of(column.values, row).value_or(1));
        const double of_control = std::log(timeline_.shift_of(sum, row).value_or(1));
        if (own < std::log1p(threshold_ / 2) || of_control > negligible_share * own) {
            row.verdict = SeriesVerdict::unsure;
        } else if (!matters(column, row)) {
            row.verdict = SeriesVerdict::minor;
        }
        if (row.verdict != SeriesVerdict::slower) return std::nullopt;
        LoggedDrift drift = drift_of(column, row, slowdown_in(column, row, control));
        drift.is_relative = true;
        return drift;
    }

    /// Columns that slowed with each other are one finding, of the one that lost the most time. But where a
    /// throughput fell by clearly less, the rest is more work.
    LoggedDrift drift_of_all(const std::vector<std::size_t>& slowed) const {
        std::size_t most = std::ranges::max(slowed, {}, [&](std::size_t i) {
            return timings_[i]->quantity == Quantity::rate ? 0 : lost_in(*timings_[i], rows[i]);
        });
        const bool is_whole_step =
            timeline_.median_of(timings_[most]->values) >= longest_beside(*timings_[most]);
        for (const std::size_t i : slowed) {
            if (is_whole_step && timings_[i]->quantity == Quantity::rate &&
                *rows[i].ratio * beyond_luck < *rows[most].ratio) {
                most = i;
            }
        }
        LoggedDrift drift =
            drift_of(*timings_[most], rows[most], slowdown_in(*timings_[most], rows[most], ""));
        for (const std::size_t i : slowed) {
            if (i != most) drift.finding.summary.emplace_back(seen::AlsoSlower{rows[i].name, *rows[i].ratio});
        }
        return drift;
    }

    /// "Epoch 3 took 5 s" names its column no better than its axis does, and a clock does not become slower.
    std::string subject_of(const LoggedColumn& column) const {
        if (column.name == "took") return series_.axis;
        const bool has_steps = series_.axis == "step" || series_.axis == "epoch";
        return column.quantity == Quantity::clock && has_steps
                   ? "the " + series_.axis + ", by '" + column.name + "',"
                   : column.name;
    }

    seen::Slowdown slowdown_in(const LoggedColumn& column, const SeriesReport& row,
                               const std::string& against) const {
        return {subject_of(column), row.size(), onset_in(row), against};
    }

    double share_done(double label) const {
        return (label - series_.labels.front()) / (series_.labels.back() - series_.labels.front());
    }

    LoggedDrift drift_of(const LoggedColumn& column, const SeriesReport& row,
                         const seen::Slowdown& slowdown) const {
        Evidence summary{slowdown};
        // It slowed on either reading, but not by as much.
        if (column.growth_if_duration) {
            summary.emplace_back(seen::ClockOrDuration{column.name, *column.growth_if_duration});
        }
        return {
            .finding =
                Finding{
                    .kind = FindingKind::drift, .summary = summary, .pass = column.pass, .onset = row.onset}
                    .sized(row.size()),
            .signals = timeline_.shifts(periods_around(row)),
            .is_sudden = row.shape != SeriesShape::ramp,
            .onset_share = share_done(*row.onset),
            .onset_seconds = series_.axis == "second" ? row.onset : row.onset_seconds,
            .slowdowns = slowdowns_in(row)};
    }

    Observation doubt_in(std::size_t index) const {
        const SeriesReport& row = rows[index];
        const std::string name = index < timings_.size() ? subject_of(*timings_[index]) : row.name;
        if (index < timings_.size() && timings_[index]->growth_if_duration >= 1 + threshold_) {
            return seen::ClockOrDuration{row.name, *timings_[index]->growth_if_duration};
        }
        if (row.shape == SeriesShape::too_short) {
            constexpr std::size_t most_shown = 8;
            const Series& times = row.track.y;
            return seen::FewPoints{name, stats::slice(times, 0, std::min(times.size(), most_shown)),
                                   row.unit == "ms",
                                   index >= timings_.size() || timings_[index]->quantity == Quantity::rate};
        }
        if (row.possible_ratio) {
            return seen::EndsSlower{name, *row.possible_ratio, row.axis, *row.possible_onset};
        }
        const bool is_warming = row.warmup_end && share_done(*row.warmup_end) > decisive_share;
        return seen::NoBound{name, is_warming};
    }

    void add_doubts() const {
        if (series_.is_evaluation) report_.unresolved.push_back({"", timed::step, {seen::OnlyEvaluation{}}});
        for (std::size_t i = 0; i < rows.size(); ++i) {
            // A sliver that has grown may be one no longer.
            const bool may_matter =
                rows[i].speaks_for_the_job ||
                (rows[i].possible_ratio && i < timings_.size() &&
                 rows[i].track.y.back() >= negligible_share * longest_beside(*timings_[i]));
            if (rows[i].verdict == SeriesVerdict::unsure && may_matter) {
                report_.unresolved.push_back({"", timed::step, {doubt_in(i)}});
            }
        }
    }

    const LoggedSeries& series_;
    const LoggedTimeline& timeline_;
    double threshold_;
    Report& report_;
    std::vector<const LoggedColumn*> timings_;
    std::map<Scale, double> longest_;
    bool has_told_of_work_ = false;
};

}  // namespace

std::vector<LoggedDrift> judge_series(const LoggedSeries& series, const DriftRule& rule, LogResult& log,
                                      Report& report) {
    const LoggedTimeline timeline(series, rule);
    for (const LoggedColumn& column : series.columns) {
        const auto course =
            column.quantity == Quantity::memory ? timeline.growth_of(column.values) : std::nullopt;
        if (auto finding = memory_finding({.resident = course}, nullptr, std::nullopt)) {
            finding->summary = {growth_in(column.name, *course, series.axis)};
            finding->bytes_per_second.reset();
            report.findings.push_back(std::move(*finding));
        }
    }
    SeriesJudge judge(series, timeline, rule.threshold, report);
    std::vector<LoggedDrift> drifts = judge.judge();
    std::ranges::move(judge.rows, std::back_inserter(log.series));
    return drifts;
}

}  // namespace backlash::analyzers
