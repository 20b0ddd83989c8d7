#include "records/results/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/figures.hpp"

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

std::vector<TimedPass> timed_passes(const Report& report) {
    std::vector<TimedPass> timed;
    for (const CaseReport& entry : report.cases) {
        for (const auto& [name, pass] : entry.passes) timed.push_back({entry.id, name, pass.ms, pass.impl});
    }
    if (const auto& training = report.training) {
        const Job& job = training->job;
        const std::string id =
            fmt::format("{},optimizer={},batch={}", job.model, name_of(job.optimizer), job.batch);
        timed.push_back({job.model.empty() ? "soak" : id, timed::step, training->step_ms});
    }
    if (!report.history) return timed;
    for (const SeriesHistory& series : report.history->series) {
        timed.push_back({series.case_, series.pass, series.ms});
    }
    return timed;
}

std::string change_in_words(const Ratio& change) {
    const double low = change.low.value();
    const double high = change.high.value();
    if (change.ratio >= 2) return fmt::format("{} slower {}", times(change.ratio), bounds(low, high));
    if (change.ratio <= 0.5) {
        return fmt::format("{} faster {}", times(1 / change.ratio), bounds(1 / high, 1 / low));
    }
    const auto [least, most] = std::minmax({std::abs(low - 1), std::abs(high - 1)});
    return fmt::format("{} {} [{}, {}]", percent(std::abs(change.ratio - 1)),
                       change.ratio > 1 ? "slower" : "faster", percent(least), percent(most));
}

std::string place_in_words(const HistoryChange& change) {
    const std::string range = fmt::format("{} commits from {} to {}", change.commits, short_id(change.first),
                                          short_id(change.last));
    if (change.shape == ChangeShape::creep) return "over the " + range;
    return "at " + short_id(change.commit) + (change.commits > 1 ? ", or at another of the " + range : "");
}

}  // namespace backlash::inline records
