#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "analyzers/analysis.hpp"
#include "analyzers/changes/differences.hpp"
#include "analyzers/history/groups.hpp"
#include "analyzers/history/standings.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"
#include "cases/thresholds.hpp"
#include "stats/change_points.hpp"

namespace backlash::analyzers {
namespace {

struct JudgedSeries {
    const HistorySeries* series = nullptr;
    CommitLevels points;
    Significance significance;
    LevelChanges found;
    StoredPass stored = read_stored_pass(series->pass);
};

LevelChanges detect_changes(const CommitLevels& points, const Significance& significance) {
    return points.is_paired() ? changes_in_paired(points, significance)
                              : changes_in_unpaired(points.levels, significance);
}

/// Each of these points is a soak's verdict, which no machine's noise is in. Only their sizes scatter.
LevelChanges changes_in_verdicts(const Series& levels,
                                 const std::function<bool(double less, double more)>& differ) {
    LevelChanges changes;
    for (std::size_t point = 1; point < levels.size(); ++point) {
        const auto [less, more] = std::minmax(levels[point - 1], levels[point]);
        if (differ(less, more)) {
            changes.sure.push_back({false, point, point, point, levels[point] - levels[point - 1]});
        }
    }
    return changes;
}

LevelChanges detect_changes(const JudgedSeries& judged) {
    // Pages are touched in fits and starts, so a leak that is known by them scatters by a factor of two.
    constexpr double larger_leak = 3;
    const CommitLevels& points = judged.points;
    switch (judged.stored.metric) {
        case Metric::time: break;
        case Metric::drift:
            if (points.is_paired()) break;
            return changes_in_verdicts(points.levels, [&](double less, double more) {
                return more >= 2 * less + judged.significance.least;
            });
        case Metric::memory:
            return changes_in_verdicts(
                points.levels, [](double less, double more) { return more - less >= std::log(larger_leak); });
        case Metric::peak: return {};
    }
    return detect_changes(points, judged.significance);
}

bool changes_implementation(const JudgedSeries& judged, std::size_t point) {
    const auto& [before, after] = std::tie(judged.points.impls[point - 1], judged.points.impls[point]);
    return before && after &&
           is_other_implementation(judged.series->impl_names[*before], judged.series->impl_names[*after]);
}

/// Where noise leaves a step's commit open, a change of implementation tells, or else the steps of the
/// others.
void agree_on_commits(std::vector<JudgedSeries>& all) {
    std::map<std::size_t, double> votes;
    for (const JudgedSeries& judged : all) {
        for (const LevelChange& shift : judged.found.sure) {
            if (!shift.is_creep) {
                votes[judged.points.commits[shift.at]] +=
                    1 / static_cast<double>(shift.last + 1 - shift.first);
            }
        }
    }
    // One other series may have moved nearby by chance.
    constexpr double least_lead = 1.4;
    for (JudgedSeries& judged : all) {
        const auto support = [&](std::size_t point) {
            return changes_implementation(judged, point) ? HUGE_VAL : votes[judged.points.commits[point]];
        };
        for (LevelChange& shift : judged.found.sure) {
            for (std::size_t point = shift.first; point <= shift.last && !shift.is_creep; ++point) {
                if (support(point) > support(shift.at) + least_lead) shift.at = point;
            }
        }
    }
}

/// They are in the order of their points, as the changes are.
void add_leaks(const JudgedSeries& judged, std::vector<HistoryChange>& changes) {
    const auto leak_at = [&](std::size_t point) {
        const double bytes = std::round(std::exp(judged.points.levels[point]));
        return bytes > 1 ? bytes : 0;
    };
    for (std::size_t i = 0; i < changes.size(); ++i) {
        changes[i].before = leak_at(judged.found.sure[i].at - 1);
        changes[i].after = leak_at(judged.found.sure[i].at);
    }
}

SeriesHistory describe_levels(const JudgedSeries& judged, const HistoryPlan& plan) {
    const HistorySeries& series = *judged.series;
    const CommitLevels& points = judged.points;
    SeriesHistory history{
        series.machine,
        series.case_,
        series.pass,
        points.is_paired(),
        points.size(),
        std::exp(points.levels.back()),
        changes_from(judged.found.sure, points, series.case_, plan, judged.significance.least)};
    history.metric = judged.stored.metric;
    history.duration = judged.stored.duration;
    if (history.metric != Metric::time) history.pass = name_of(history.metric);
    if (history.metric == Metric::memory) add_leaks(judged, history.changes);
    for (std::size_t point = 0; point < points.size(); ++point) {
        history.track.x.push_back(static_cast<double>(points.commits[point]));
        history.track.y.push_back(std::exp(points.levels[point]));
    }
    for (const LevelChange& shift : judged.found.sure) {
        if (shift.is_creep || !changes_implementation(judged, shift.at)) continue;
        HistoryChange& change = *std::ranges::find(history.changes, plan.commits[points.commits[shift.at]].id,
                                                   &HistoryChange::commit);
        change.impl_before = series.impl_names[*points.impls[shift.at - 1]];
        change.impl_after = series.impl_names[*points.impls[shift.at]];
    }
    return history;
}

Finding history_finding(FindingKind kind, const SeriesHistory& series, const HistoryChange& change,
                        std::optional<double> to_forward = {}) {
    Finding finding{.kind = kind,
                    .summary = {seen::SeriesChanged{series.pass, change, to_forward, series.metric}},
                    .case_ = series.case_,
                    .pass = series.pass,
                    .shape = change.shape,
                    .machine = series.machine};
    if (change.shape == ChangeShape::step) finding.commit = change.commit;
    if (series.metric == Metric::time) {
        finding.lost_ms = series.lost_ms(change);
    } else {
        finding.side = change.ratio > 1 ? Whose::new_ : Whose::base;
    }
    if (series.metric == Metric::memory) return finding;
    if (change.impl_before) {
        finding.causes = {
            {"implementation", Status::suspected, {seen::Replaced{*change.impl_before, *change.impl_after}}}};
    }
    return finding.sized(change.size());
}

void add_series_findings(const SeriesHistory& series, const LevelChanges& found, Report& report) {
    for (const HistoryChange& change : series.changes) {
        if (change.status != Standing::open && change.status != Standing::improvement) continue;
        constexpr std::array worse{FindingKind::regression, FindingKind::drift, FindingKind::memory};
        report.findings.push_back(history_finding(
            change.ratio > 1 ? worse.at(static_cast<std::size_t>(series.metric)) : FindingKind::improvement,
            series, change));
    }
    if (found.wanders) {
        report.unresolved.push_back({series.case_, series.pass, {seen::Wanders{series.pass}}});
    } else if (found.unsure_end) {
        report.unresolved.push_back(
            {series.case_, series.pass, {seen::LastCommit{series.pass, std::exp(*found.unsure_end)}}});
    }
}

void add_widening(const JudgedSeries& backward, const JudgedSeries& forward, const SeriesHistory& series,
                  const HistoryPlan& plan, Report& report) {
    const auto ratio = ratio_between(backward.points, forward.points);
    if (!ratio) return;
    for (const HistoryChange& change :
         changes_from(detect_changes(*ratio, backward.significance).sure, *ratio, series.case_, plan,
                      backward.significance.least)) {
        if (change.status != Standing::open) continue;
        report.findings.push_back(
            history_finding(FindingKind::gap, series, change, std::exp(ratio->levels.back())));
        report.findings.back().against = Baseline::forward;
    }
}

}  // namespace

void analyse_history(const Record& record, Report& report) {
    const auto* plan = record.first<HistoryPlan>();
    if (plan == nullptr) return;
    std::map<std::string, std::size_t> places;
    for (std::size_t place = 0; place < plan->commits.size(); ++place) {
        places[plan->commits[place].id] = place;
    }

    // All the series share one chance of a false step, and another of a false creep. No series gets more than
    // a fifth of it, since its noise is only estimated.
    constexpr std::size_t fewest_shares = 5;
    const std::vector<const HistorySeries*> stored = record.all<HistorySeries>();
    const double alpha =
        stats::chance_of_a_false_change / static_cast<double>(std::max(stored.size(), fewest_shares));
    std::vector<JudgedSeries> all;
    std::map<std::tuple<std::string, std::string, bool>, std::size_t> forwards;
    for (const HistorySeries* series : stored) {
        JudgedSeries judged{
            series,
            levels_of(*series, places),
            {std::log1p(threshold_for(plan->case_thresholds, series->case_).value_or(plan->threshold)),
             alpha}};
        if (judged.points.size() == 0) continue;
        judged.found = detect_changes(judged);
        if (series->pass == pass::fwd) {
            forwards[{series->machine, series->case_, judged.points.is_paired()}] = all.size();
        }
        all.push_back(std::move(judged));
    }
    agree_on_commits(all);

    HistoryReport& history = report.result.emplace<HistoryResult>(HistoryResult{{plan->commits}}).history;
    for (const JudgedSeries& judged : all) {
        const SeriesHistory& series = history.series.emplace_back(describe_levels(judged, *plan));
        if (!is_one_of(series.machine, history.machines)) history.machines.push_back(series.machine);
        add_series_findings(series, judged.found, report);
        const auto forward = forwards.find({series.machine, series.case_, series.paired});
        if (series.pass.starts_with(pass::bwd) && forward != forwards.end()) {
            add_widening(judged, all[forward->second], series, *plan, report);
        }
    }
    std::ranges::stable_sort(report.findings, {}, [](const Finding& finding) {
        return std::tuple(finding.kind != FindingKind::regression && finding.side != Whose::new_,
                          finding.kind, -std::abs(finding.lost_ms.value_or(0)));
    });
    if (plan->commits_aside > 0) {
        report.findings.push_back({.summary = {seen::OtherBranches{plan->commits_aside}}});
    }
    history.groups = groups_in(history);
}

}  // namespace backlash::analyzers
