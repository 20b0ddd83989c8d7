#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analyzers/analysis.hpp"
#include "analyzers/changes/differences.hpp"
#include "analyzers/history/standings.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"
#include "cases/thresholds.hpp"

namespace backlash::analyzers {
namespace {

struct Judged {
    const HistorySeries* series = nullptr;
    Course course;
    Standard standard;
    Moves moves;
};

void check_series(const HistorySeries& series, const HistoryPlan& plan) {
    const std::size_t count = series.commits.size();
    const bool is_sound =
        series.ms.size() == count && series.impls.size() == count &&
        (series.links.empty() || series.links.size() == count) &&
        std::ranges::all_of(series.commits,
                            [&](std::size_t commit) { return commit < plan.commits.size(); }) &&
        std::ranges::all_of(series.impls,
                            [&](std::size_t impl) { return impl < series.impl_names.size(); }) &&
        std::ranges::all_of(series.ms, stats::is_a_time) &&
        std::ranges::all_of(series.links, stats::is_a_time, &Link::ratio);
    if (!is_sound) throw std::invalid_argument("a series lacks some of its timings");
}

Moves moves_in(const Course& course, const Standard& standard) {
    return course.is_paired() ? moves_in_paired(course, standard)
                              : moves_in_unpaired(course.levels, standard);
}

bool changes_implementation(const Judged& judged, std::size_t point) {
    const auto& [before, after] = std::tie(judged.course.impls[point - 1], judged.course.impls[point]);
    return before && after &&
           is_other_implementation(judged.series->impl_names[*before], judged.series->impl_names[*after]);
}

/// Where noise leaves a step's commit open, a change of implementation tells, or else the steps of the
/// others.
void agree_on_commits(std::vector<Judged>& all) {
    std::map<std::size_t, double> votes;
    for (const Judged& judged : all) {
        for (const Move& move : judged.moves.sure) {
            if (!move.is_creep) {
                votes[judged.course.commits[move.at]] += 1 / static_cast<double>(move.last + 1 - move.first);
            }
        }
    }
    // One other series may have moved nearby by chance.
    constexpr double least_lead = 1.4;
    for (Judged& judged : all) {
        const auto support = [&](std::size_t point) {
            return changes_implementation(judged, point) ? HUGE_VAL : votes[judged.course.commits[point]];
        };
        for (Move& move : judged.moves.sure) {
            for (std::size_t point = move.first; point <= move.last && !move.is_creep; ++point) {
                if (support(point) > support(move.at) + least_lead) move.at = point;
            }
        }
    }
}

SeriesHistory describe_course(const Judged& judged, const HistoryPlan& plan) {
    const HistorySeries& series = *judged.series;
    const Course& course = judged.course;
    SeriesHistory history{series.machine,
                          series.case_,
                          series.pass,
                          course.is_paired(),
                          course.size(),
                          std::exp(course.levels.back()),
                          changes_from(judged.moves.sure, course, series.case_, plan, judged.standard.least)};
    for (std::size_t point = 0; point < course.size(); ++point) {
        history.track.x.push_back(static_cast<double>(course.commits[point]));
        history.track.y.push_back(std::exp(course.levels[point]));
    }
    for (const Move& move : judged.moves.sure) {
        if (move.is_creep || !changes_implementation(judged, move.at)) continue;
        HistoryChange& change = *std::ranges::find(history.changes, plan.commits[course.commits[move.at]].id,
                                                   &HistoryChange::commit);
        change.impl_before = series.impl_names[*course.impls[move.at - 1]];
        change.impl_after = series.impl_names[*course.impls[move.at]];
    }
    return history;
}

Finding history_finding(FindingKind kind, const std::string& subject, const SeriesHistory& series,
                        const HistoryChange& change) {
    Finding finding{.kind = kind,
                    .summary = fmt::format(
                        "{} {} {} {}", subject, change.shape == ChangeShape::creep ? "crept" : "became",
                        change_in_words({change.ratio, change.low, change.high}), place_in_words(change)),
                    .case_ = series.case_,
                    .pass = series.pass,
                    .shape = change.shape,
                    .machine = series.machine,
                    .ratio = change.ratio,
                    .low = change.low,
                    .high = change.high,
                    .lost_ms = series.ms * (1 - 1 / change.ratio)};
    if (change.shape == ChangeShape::step) finding.commit = change.commit;
    if (change.impl_before) {
        finding.causes = {{Suspect::implementation, Status::suspected,
                           fmt::format("it changed from {} to {}", *change.impl_before, *change.impl_after)}};
    }
    return finding;
}

void add_series_findings(const SeriesHistory& series, const Moves& moves, Report& report) {
    const std::string subject = pass::as_subject(series.pass);
    for (const HistoryChange& change : series.changes) {
        if (change.status != Standing::open && change.status != Standing::improvement) continue;
        report.findings.push_back(history_finding(
            change.ratio > 1 ? FindingKind::regression : FindingKind::improvement, subject, series, change));
    }
    if (moves.wanders) {
        report.unresolved.push_back({series.case_, series.pass,
                                     subject + " moves up and down by itself, which can hide a step; add the "
                                               "records of compare, which are paired"});
    } else if (moves.unsure_end) {
        report.unresolved.push_back(
            {series.case_, series.pass,
             fmt::format(
                 "{} is {} at its last commit, which may be chance; later commits or a comparison will tell",
                 subject, change_text(std::exp(*moves.unsure_end)))});
    }
}

void add_widening(const Judged& backward, const Judged& forward, const SeriesHistory& series,
                  const HistoryPlan& plan, Report& report) {
    const auto ratio = ratio_between(backward.course, forward.course);
    if (!ratio) return;
    for (const HistoryChange& change : changes_from(moves_in(*ratio, backward.standard).sure, *ratio,
                                                    series.case_, plan, backward.standard.least)) {
        if (change.status != Standing::open) continue;
        Finding& finding = report.findings.emplace_back(history_finding(
            FindingKind::gap, pass::in_words(series.pass) + ", measured in forward passes,", series, change));
        finding.against = Baseline::forward;
        finding.summary +=
            fmt::format("; it now takes {} its forward pass", times(std::exp(ratio->levels.back())));
    }
}

std::string history_sentence(const Report& report) {
    const HistoryReport& history = *report.history;
    if (history.series.empty()) return "The history holds no timing.";
    std::map<Standing, std::size_t> counts;
    for (const SeriesHistory& series : history.series) {
        for (const HistoryChange& change : series.changes) ++counts[change.status];
    }
    std::vector<std::string> parts{
        fmt::format("{} in {} series over {}",
                    counts[Standing::open] > 0 ? counted(counts[Standing::open], "open regression")
                                               : "No open regression",
                    history.series.size(), counted(history.commits.size(), "commit"))};
    if (counts[Standing::fixed] > 0) parts.push_back(fmt::format("{} fixed", counts[Standing::fixed]));
    if (counts[Standing::accepted] > 0) {
        parts.push_back(fmt::format("{} accepted", counts[Standing::accepted]));
    }
    if (const auto gaps = std::ranges::count(report.findings, FindingKind::gap, &Finding::kind); gaps > 0) {
        parts.push_back(counted(static_cast<std::size_t>(gaps), "widening") + " of backward against forward");
    }
    if (!report.unresolved.empty()) {
        parts.push_back(fmt::format("could not tell for {} series", report.unresolved.size()));
    }
    return join(parts, "; ") + ".";
}

}  // namespace

void analyse_history(const Record& record, Report& report) {
    const auto* plan = record.first<HistoryPlan>();
    if (plan == nullptr) throw std::invalid_argument("it has no commits");
    std::map<std::string, std::size_t> places;
    for (std::size_t place = 0; place < plan->commits.size(); ++place) {
        places[plan->commits[place].id] = place;
    }

    // All the series share a chance of 1% for a false step, and 1% for a false creep.
    const std::vector<const HistorySeries*> stored = record.all<HistorySeries>();
    const double alpha = 0.01 / static_cast<double>(std::max<std::size_t>(stored.size(), 5));
    std::vector<Judged> all;
    std::map<std::tuple<std::string, std::string, bool>, std::size_t> forwards;
    for (const HistorySeries* series : stored) {
        check_series(*series, *plan);
        Judged judged{
            series,
            course_of(*series, places),
            {std::log1p(threshold_for(plan->case_thresholds, series->case_).value_or(plan->threshold)),
             alpha}};
        if (judged.course.size() == 0) continue;
        judged.moves = moves_in(judged.course, judged.standard);
        if (series->pass == pass::fwd) {
            forwards[{series->machine, series->case_, judged.course.is_paired()}] = all.size();
        }
        all.push_back(std::move(judged));
    }
    agree_on_commits(all);

    HistoryReport& history = report.history.emplace(HistoryReport{plan->commits});
    for (const Judged& judged : all) {
        const SeriesHistory& series = history.series.emplace_back(describe_course(judged, *plan));
        if (!is_one_of(series.machine, history.machines)) history.machines.push_back(series.machine);
        add_series_findings(series, judged.moves, report);
        const auto forward = forwards.find({series.machine, series.case_, series.paired});
        if (series.pass.starts_with(pass::bwd) && forward != forwards.end()) {
            add_widening(judged, all[forward->second], series, *plan, report);
        }
    }
    std::ranges::stable_sort(report.findings, {}, [](const Finding& finding) {
        return std::tuple(finding.kind != FindingKind::regression, finding.kind,
                          -std::abs(finding.lost_ms.value_or(0)));
    });
    if (plan->commits_aside > 0) {
        report.findings.push_back({.summary = fmt::format("the results of {} on other branches are left out",
                                                          counted(plan->commits_aside, "commit")),
                                   .advice = "to follow another branch, name it with --branch"});
    }
    report.summary = history_sentence(report);
}

}  // namespace backlash::analyzers
