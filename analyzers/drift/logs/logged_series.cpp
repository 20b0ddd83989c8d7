// Which of a log's columns drifted, and which slowdowns are something else.

#include <algorithm>
#include <cmath>

#include "analyzers/blame.hpp"
#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/logs/log_findings.hpp"
#include "analyzers/drift/memory_finding.hpp"
#include "cases/case.hpp"
#include "stats/regression.hpp"

namespace backlash::analyzers {
namespace {

class SeriesJudge {
public:
    SeriesJudge(const LoggedSeries& series, const LoggedTimeline& timeline, double threshold, Report& report)
        : series_(series), timeline_(timeline), threshold_(threshold), report_(report) {
        for (const LoggedColumn& column : series.columns) {
            const auto usual = column.is_timing() ? timeline.median_of(column.values) : std::nullopt;
            if (usual) timings_.push_back(&column);
            if (usual && column.is_in_ms) longest_ms_ = std::max(longest_ms_, *usual);
        }
    }

    std::vector<LoggedDrift> judge() {
        for (const LoggedColumn* column : timings_) rows.push_back(own_row(*column));
        std::vector<LoggedDrift> drifts;
        std::vector<std::size_t> together;
        for (std::size_t i = 0; i < timings_.size(); ++i) {
            if (rows[i].verdict == SeriesVerdict::slower && is_more_work(i)) continue;
            if (auto drift = against_others(i)) {
                drifts.push_back(std::move(*drift));
            } else if (rows[i].verdict == SeriesVerdict::slower) {
                together.push_back(i);
            }
        }
        if (!together.empty()) drifts.push_back(drift_of_all(together));
        if (drifts.empty()) add_doubts();
        return drifts;
    }

    /// One for each timing, in their order, and then those that were made of them.
    std::vector<SeriesReport> rows;

private:
    /// A tenth of the longest column. A shorter one, such as the wait for data, is too noisy for a bound.
    bool is_most_of_a_step(const LoggedColumn& column) const {
        constexpr double least_share = 0.1;
        return !column.is_in_ms || timeline_.median_of(column.values) >= least_share * longest_ms_;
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
        return is_most_of_a_step(column) || lost_in(column, shape) >= least_share * longest_ms_;
    }

    SeriesReport own_row(const LoggedColumn& column) const {
        SeriesReport row = timeline_.shape_of(column.name, column.values, column.rounding);
        row.unit = column.is_in_ms ? "ms" : "";
        row.speaks_for_the_job = is_most_of_a_step(column);
        if (row.is_slowdown() && !matters(column, row)) row.verdict = SeriesVerdict::minor;
        if (!row.is_slowdown() && column.growth_if_duration >= 1 + threshold_) {
            row.verdict = SeriesVerdict::unsure;
            row.none_above.reset();
        }
        return row;
    }

    /// A column of work that grew as much, or else a throughput that stayed as it was for long.
    std::optional<seen::MoreWork> more_work_in(std::size_t timing) {
        constexpr double least_late_share = 0.1;  // a smoothed throughput would not show less
        const LoggedColumn& column = *timings_[timing];
        const SeriesReport slowed = rows[timing];
        std::optional<seen::MoreWork> same_throughput;
        for (std::size_t other = 0; other < timings_.size(); ++other) {
            if (timings_[other]->quantity != Quantity::rate || rows[other].verdict == SeriesVerdict::slower)
                continue;
            const bool is_whole_step = !column.is_in_ms || timeline_.median_of(column.values) >= longest_ms_;
            const bool stayed = rows[other].none_above < std::pow(*slowed.ratio, decisive_share) &&
                                timeline_.shift_of(timings_[other]->values, slowed) < 1 + threshold_;
            if (is_whole_step && stayed && share_done(*slowed.onset) <= 1 - least_late_share) {
                same_throughput = {timings_[other]->name};
            }
        }
        for (const LoggedColumn& work : series_.columns) {
            const auto growth =
                work.quantity == Quantity::work ? timeline_.shift_of(work.values, slowed) : std::nullopt;
            if (growth < 1 + threshold_) continue;
            // Rows without steps are a sweep of sizes, whose time need not be in proportion.
            if (same_throughput || series_.axis == "row") return seen::MoreWork{work.name, growth};
            // A rate may count the work already.
            if (column.quantity == Quantity::rate) continue;
            Series for_each = stats::ratios_of(column.values, work.values);
            std::ranges::replace_if(for_each, std::not_fn(stats::is_a_time), NAN);
            SeriesReport row =
                timeline_.shape_of(column.name + " over " + work.name, for_each, column.rounding);
            if (row.is_slowdown()) continue;
            rows.push_back(std::move(row));
            return seen::MoreWork{work.name, growth};
        }
        return same_throughput;
    }

    bool is_more_work(std::size_t timing) {
        const auto more = more_work_in(timing);
        if (!more) return false;
        SeriesReport& row = rows[timing];
        row.verdict = SeriesVerdict::workload;
        if (std::exchange(has_told_of_work_, true)) return true;
        report_.findings.push_back(Finding{.summary = {slowdown_in(*timings_[timing], row, ""), *more},
                                           .onset = row.onset,
                                           .causes = {{causes::workload.name, Status::suspected}}}
                                       .sized(row.size()));
        return true;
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
        return row.verdict == SeriesVerdict::slower ? std::optional(drift_of(column, row, control))
                                                    : std::nullopt;
    }

    /// Columns that slowed with each other are one finding, of the one that lost the most time.
    LoggedDrift drift_of_all(const std::vector<std::size_t>& slowed) const {
        const std::size_t most = std::ranges::max(slowed, {}, [&](std::size_t i) {
            return timings_[i]->is_in_ms ? lost_in(*timings_[i], rows[i]) : 0;
        });
        LoggedDrift drift = drift_of(*timings_[most], rows[most], "");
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
                         const std::string& against) const {
        Evidence summary{slowdown_in(column, row, against)};
        // It slowed on either reading, but not by as much.
        if (column.growth_if_duration)
            summary.emplace_back(seen::ClockOrDuration{column.name, *column.growth_if_duration});
        return {
            .finding =
                Finding{
                    .kind = FindingKind::drift, .summary = summary, .pass = column.pass, .onset = row.onset}
                    .sized(row.size()),
            .signals = timeline_.shifts(periods_around(row)),
            .is_relative = !against.empty(),
            .is_sudden = row.shape != SeriesShape::ramp,
            .onset_share = share_done(*row.onset),
            .onset_seconds = series_.axis == "second" ? row.onset : row.onset_seconds};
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
        if (row.possible_ratio)
            return seen::EndsSlower{name, *row.possible_ratio, row.axis, *row.possible_onset};
        const bool is_warming = row.warmup_end && share_done(*row.warmup_end) > decisive_share;
        return seen::NoBound{name, is_warming};
    }

    void add_doubts() const {
        if (series_.is_evaluation) report_.unresolved.push_back({"", timed::step, {seen::OnlyEvaluation{}}});
        for (std::size_t i = 0; i < rows.size(); ++i) {
            // A sliver that has grown may be one no longer.
            const bool may_matter =
                rows[i].speaks_for_the_job || (rows[i].possible_ratio && rows[i].unit == "ms" &&
                                               rows[i].track.y.back() >= negligible_share * longest_ms_);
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
    double longest_ms_ = 0;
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
