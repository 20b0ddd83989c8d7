#include <algorithm>

#include "analyzers/analysis.hpp"
#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/logs/log_findings.hpp"

namespace backlash::analyzers {

std::vector<LoggedDrift> judge_logs(const Record& record, const ExplainPlan& plan, LogResult& log,
                                    Report& report) {
    if (const auto* source = record.first<Source>()) log.input = *source;
    judge_logged_cases(record, plan.gap, log, report);
    judge_trace(record, log, report);
    std::vector<LoggedDrift> drifts;
    const auto judge = [&](const LoggedSeries& series) {
        std::ranges::move(judge_series(series, plan.threshold, log, report), std::back_inserter(drifts));
    };
    for (const LoggedSeries* series : record.all<LoggedSeries>()) judge(*series);
    for (const LoggedSeries& series : series_in_trace(record)) judge(series);
    return drifts;
}

void analyse_explanation(const Record& record, Report& report) {
    const auto* plan = record.first<ExplainPlan>();
    LogResult& log = report.result.emplace<LogResult>();
    std::vector<LoggedDrift> drifts =
        judge_logs(record, plan != nullptr ? *plan : ExplainPlan{}, log, report);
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
