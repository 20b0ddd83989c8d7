#include <fmt/core.h>

#include <algorithm>

#include "analyzers/analysis.hpp"
#include "analyzers/drift/logs/log_findings.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

std::optional<std::string> verdict_on_series(const Report& report) {
    const auto drift = std::ranges::find(report.findings, FindingKind::drift, &Finding::kind);
    if (drift != report.findings.end()) return "drift: " + drift->summary.substr(0, drift->summary.find(';'));
    if (report.series.empty()) return std::nullopt;
    const auto is_too_short = [](const SeriesReport& series) {
        return series.shape == SeriesShape::too_short;
    };
    if (std::ranges::all_of(report.series, is_too_short)) return "too few points to judge drift";
    const auto is_about_drift = [](const Doubt& doubt) { return doubt.pass == timed::step; };
    return std::ranges::any_of(report.unresolved, is_about_drift) ? "no drift of the job is certain"
                                                                  : "no drift";
}

}  // namespace

std::vector<LoggedDrift> judge_logs(const Record& record, const ExplainPlan& plan, Report& report) {
    if (const auto* source = record.first<Source>()) report.input = *source;
    judge_logged_cases(record, plan.gap, report);
    judge_trace(record, report);
    std::vector<LoggedDrift> drifts;
    const auto judge = [&](const LoggedSeries& series) {
        for (LoggedDrift& drift : judge_series(series, plan.threshold, report)) {
            drifts.push_back(std::move(drift));
        }
    };
    for (const LoggedSeries* series : record.all<LoggedSeries>()) judge(*series);
    for (const LoggedSeries& series : series_in_trace(record)) judge(series);
    return drifts;
}

std::vector<std::string> log_verdicts(const Report& report) {
    std::vector<std::string> phrases;
    const auto has_backward = [](const CaseReport& entry) {
        return std::ranges::any_of(entry.passes,
                                   [](const auto& pass) { return pass.second.to_forward.has_value(); });
    };
    if (std::ranges::any_of(report.cases, has_backward) ||
        std::ranges::count(report.findings, FindingKind::gap, &Finding::kind) > 0) {
        phrases.push_back(gaps_in_words(report, report.cases.size()));
    } else if (!report.cases.empty()) {
        phrases.push_back(
            fmt::format("no backward pass to judge in {}", counted(report.cases.size(), "case")));
    }
    if (auto verdict = verdict_on_series(report)) phrases.push_back(std::move(*verdict));
    for (const Finding& finding : report.findings) {
        if (finding.kind == FindingKind::memory) phrases.emplace_back("memory keeps growing");
        if (finding.kind == FindingKind::environment) {
            phrases.push_back(finding.summary.substr(0, finding.summary.find_first_of(",;")));
        }
    }
    return phrases;
}

std::string as_sentence(const std::vector<std::string>& phrases) {
    std::string sentence = join(phrases, "; ") + ".";
    if (sentence.front() >= 'a' && sentence.front() <= 'z') sentence.front() -= 'a' - 'A';
    return sentence;
}

void analyse_explanation(const Record& record, Report& report) {
    const auto* plan = record.first<ExplainPlan>();
    std::vector<LoggedDrift> drifts = judge_logs(record, plan != nullptr ? *plan : ExplainPlan{}, report);
    auto place = report.findings.begin();
    for (LoggedDrift& drift : drifts) {
        drift.finding.advice = drift.finding.causes.empty()
                                   ? "a log cannot tell the job from its machine; run the job under backlash "
                                     "watch to see what moves with it"
                                   : "to confirm that, run the job under backlash watch --flush-denormals";
        place = report.findings.insert(place, std::move(drift.finding)) + 1;
    }
    add_replay(record, report);

    std::vector<std::string> phrases = log_verdicts(report);
    if (phrases.empty()) phrases.emplace_back("nothing was read");
    if (!report.complete) phrases.emplace_back("it was cut short");
    report.summary = as_sentence(phrases);
}

}  // namespace backlash::analyzers
