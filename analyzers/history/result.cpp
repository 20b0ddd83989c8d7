#include "analyzers/history/result.hpp"

#include <fmt/core.h>

#include <cmath>

#include "analyzers/analysis.hpp"
#include "analyzers/history/commit_levels.hpp"
#include "base/figures.hpp"
#include "base/fingerprint.hpp"
#include "stats/warmup.hpp"

namespace backlash::analyzers {
namespace {

std::string build_of(const SideInfo& side) {
    std::string identity =
        side.build.value_or("") + (side.worker ? side.worker->library.build_id.value_or("") : "");
    for (const auto& [name, value] : side.environment) identity += fmt::format("\n{}={}", name, value);
    return fingerprint_text(identity);
}

void add_links(const CompareResult& compared, std::vector<Timing>& timings) {
    const ComparisonReport& comparison = compared.comparison;
    for (std::size_t i = 0; i < timings.size(); ++i) {
        const PassChange& change = compared.changes.at(i);
        Link& link = timings[i].link.emplace(Link{change.ratio,
                                                  {},
                                                  comparison.base.commit.value_or(""),
                                                  build_of(comparison.base),
                                                  build_of(comparison.new_)});
        if (change.low) link.error = std::log(*change.high / *change.low) / 2 / errors_in_an_interval;
    }
}

void add_columns(const LoggedSeries& series, std::vector<Timing>& timings) {
    for (const LoggedColumn& column : series.columns) {
        Series values = column.values;
        std::erase_if(values, [](double value) { return !stats::is_a_time(value); });
        if (!column.is_timing() || values.empty()) continue;
        timings.push_back({column.name, "time",
                           stats::median(stats::slice(values, stats::warmup_length(values), values.size()))});
    }
}

}  // namespace

std::string MachineKey::text() const {
    return threads ? fmt::format("{}, {}", processor, counted(*threads, "thread")) : processor;
}

MachineKey machine_in(const Record& record) {
    if (const auto* trace = record.first<Trace>()) return {trace->isa.value_or(""), trace->threads};
    if (const auto* watched = record.first<WatchPlan>()) {
        return {watched->machine.processor, static_cast<int>(watched->machine.cpus.size())};
    }
    const auto* context = record.first<Context>();
    if (context == nullptr) return {};
    // A Google Benchmark program chooses its own threads among the CPUs.
    return {context->machine.processor,
            context->threads > 0 ? context->threads : static_cast<int>(context->machine.cpus.size())};
}

std::vector<Timing> timings_in(const Record& record) {
    const Report report = analyse(record);
    if (report.as<BisectResult>() != nullptr || report.as<HistoryResult>() != nullptr) return {};
    const bool is_trace = record.first<Trace>() != nullptr;
    std::vector<Timing> timings;
    for (const TimedPass& timed : timed_passes(report)) {
        // Another commit may choose another layout for the same layer.
        timings.push_back({is_trace ? LoggedCase{timed.id}.id_without_layout() : timed.id, timed.pass,
                           timed.ms, timed.impl});
    }
    if (const auto* compared = report.as<CompareResult>();
        compared != nullptr && compared->comparison.paired) {
        add_links(*compared, timings);
    }
    for (const LoggedSeries* series : record.all<LoggedSeries>()) add_columns(*series, timings);
    return timings;
}

std::string digest_of(const Result& result) {
    std::string text = result.machine;
    for (const Timing& timing : result.timings) {
        text += fmt::format("\n{}\n{}\n{} {}", timing.case_, timing.pass, timing.ms,
                            timing.link ? timing.link->ratio : 0);
    }
    return fingerprint_text(text);
}

}  // namespace backlash::analyzers
