#include "records/results/report.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace backlash::inline records {

std::vector<const CaseReport*> longest_first(const std::vector<CaseReport>& cases) {
    std::vector<std::pair<double, const CaseReport*>> timed;
    for (const CaseReport& entry : cases) {
        double ms = 0;
        for (const auto& [name, pass] : entry.passes) ms += pass.total_ms.value_or(pass.ms);
        timed.emplace_back(ms, &entry);
    }
    std::ranges::stable_sort(timed, std::greater(), [](const auto& item) { return item.first; });
    std::vector<const CaseReport*> sorted;
    sorted.reserve(timed.size());
    for (const auto& [ms, entry] : timed) sorted.push_back(entry);
    return sorted;
}

const std::vector<CaseReport>& cases_in(const Report& report) {
    static const std::vector<CaseReport> none;
    if (const auto* run = report.as<RunResult>()) return run->cases;
    if (const auto* compared = report.as<CompareResult>()) return compared->cases;
    if (const auto* bisected = report.as<BisectResult>()) return bisected->ends.cases;
    if (const auto* log = report.as<LogResult>()) return log->cases;
    if (const auto* watched = report.as<WatchResult>()) return watched->output.cases;
    return none;
}

std::vector<TimedPass> timed_passes(const Report& report) {
    std::vector<TimedPass> timed;
    for (const CaseReport& entry : cases_in(report)) {
        for (const auto& [name, pass] : entry.passes) timed.push_back({entry.id, name, pass.ms, pass.impl});
    }
    if (const auto* soak = report.as<SoakResult>()) {
        const Job& job = soak->training.job;
        const std::string id =
            fmt::format("{},optimizer={},batch={}", job.model, name_of(job.optimizer), job.batch);
        timed.push_back({job.model.empty() ? "soak" : id, timed::step, soak->training.step_ms});
    }
    if (const auto* shown = report.as<HistoryResult>()) {
        for (const SeriesHistory& series : shown->history.series) {
            if (series.metric == Metric::time) timed.push_back({series.case_, series.pass, series.value});
        }
    }
    return timed;
}

}  // namespace backlash::inline records
