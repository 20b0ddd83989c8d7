#include "analyzers/drift/verdicts.hpp"

#include <algorithm>

namespace backlash::analyzers {
namespace {

bool has_drift(const Report& report) {
    return std::ranges::count(report.findings, FindingKind::drift, &Finding::kind) > 0;
}

void reconcile(std::vector<SeriesReport>& all, const Report& report, SeriesVerdict otherwise) {
    if (has_drift(report)) return;
    const auto blames_machine = [](const Finding& finding) {
        const auto* remark = find_in<seen::DriftRemark>(finding.summary);
        return remark != nullptr && *remark == seen::DriftRemark::machine_slowed_it;
    };
    if (std::ranges::count(report.unresolved, timed::step, &Doubt::pass) > 0) {
        otherwise = SeriesVerdict::unsure;
    }
    if (std::ranges::any_of(report.findings, blames_machine)) otherwise = SeriesVerdict::machine;
    for (SeriesReport& series : all) {
        if (series.verdict == SeriesVerdict::slower) series.verdict = otherwise;
    }
}

}  // namespace

void reconcile_verdicts(Report& report) {
    if (auto* log = std::get_if<LogResult>(&report.result)) {
        reconcile(log->series, report, SeriesVerdict::unsure);
    }
    if (auto* watched = std::get_if<WatchResult>(&report.result)) {
        reconcile(watched->output.series, report, SeriesVerdict::unsure);
    }
    auto* soak = std::get_if<SoakResult>(&report.result);
    if (soak == nullptr) return;
    SeriesReport& step = soak->series.front();
    reconcile(soak->series, report, step.none_above ? SeriesVerdict::minor : SeriesVerdict::unsure);
    // An experiment can prove what the series is too noisy to show.
    if (has_drift(report)) {
        step.verdict = SeriesVerdict::slower;
        step.none_above.reset();
    }
}

}  // namespace backlash::analyzers
