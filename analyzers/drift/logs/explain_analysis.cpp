#include <algorithm>

#include "analyzers/analysis.hpp"
#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/logs/log_findings.hpp"

namespace backlash::analyzers {
namespace {

/// Ranks that wait for each other all slow together.
void keep_the_largest(std::vector<LoggedDrift>& drifts) {
    constexpr std::size_t most_findings = 6;
    if (drifts.size() <= most_findings) return;
    std::ranges::stable_sort(drifts, std::greater(),
                             [](const LoggedDrift& drift) { return drift.finding.ratio; });
    drifts.front().finding.summary.emplace_back(seen::MoreSeries{drifts.size() - 1});
    drifts.erase(drifts.begin() + 1, drifts.end());
}

}  // namespace

std::vector<LoggedDrift> judge_logs(const Record& record, std::vector<const LoggedSeries*> all,
                                    const ExplainPlan& plan, LogResult& log, Report& report) {
    if (const auto* source = record.first<Source>()) log.input = *source;
    judge_logged_cases(record, plan.gap, log, report);
    judge_trace(record, log, report);
    std::vector<LoggedDrift> drifts;
    const std::vector<LoggedSeries> in_trace = series_in_trace(record);
    for (const LoggedSeries& series : in_trace) all.push_back(&series);
    for (const LoggedSeries* series : all) {
        // A thousand ranks have no more false alarms than one.
        const DriftRule rule{plan.threshold,
                             stats::chance_of_a_false_change / static_cast<double>(all.size())};
        std::ranges::move(judge_series(*series, rule, log, report), std::back_inserter(drifts));
    }
    keep_the_largest(drifts);
    return drifts;
}

void analyse_explanation(const Record& record, Report& report) {
    const auto* plan = record.first<ExplainPlan>();
    LogResult& log = report.result.emplace<LogResult>();
    std::vector<LoggedDrift> drifts =
        judge_logs(record, record.all<LoggedSeries>(), plan != nullptr ? *plan : ExplainPlan{}, log, report);
    auto place = report.findings.begin();
    for (LoggedDrift& drift : drifts) {
        Finding& finding = drift.finding;
        // A log has next to no signals, so the causes that it cannot see are left out.
        finding.causes = judge_causes({Symptoms{drift.signals}, *finding.ratio});
        std::erase_if(finding.causes, [](const Cause& cause) { return !cause.is_blamed(); });
        finding.summary.emplace_back(finding.causes.empty() ? seen::DriftRemark::from_log_alone
                                                            : seen::DriftRemark::try_flushing);
        place = report.findings.insert(place, std::move(finding)) + 1;
    }
    add_replay(record, log, report);
}

}  // namespace backlash::analyzers
