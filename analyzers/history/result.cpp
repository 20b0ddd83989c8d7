#include "analyzers/history/result.hpp"

#include <fmt/core.h>

#include <algorithm>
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

double error_of(const PassChange& change) {
    return std::log(change.high.value() / change.low.value()) / 2 / errors_in_an_interval;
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
        if (change.low) link.error = error_of(change);
    }
}

double at_least_a_byte(double bytes) {
    return std::max(bytes, 1.0);
}

/// The links go by the same sides as that of the first timing.
void add_paired_soaks(const CompareResult& compared, std::vector<Timing>& timings) {
    const auto link_for = [sides = timings.at(0).link.value()](double ratio, std::optional<double> error) {
        Link link = sides;
        link.ratio = ratio;
        link.error = error;
        return link;
    };
    for (const PassChange& drift : compared.drifts) {
        if (drift.low) {
            timings.push_back({drift.case_, pass_for(Metric::drift, compared.comparison.duration_ms),
                               drift.ratio, "", link_for(drift.ratio, error_of(drift))});
        }
        const MemoryChange* memory = row_of_case(compared.memory_changes, drift.case_);
        if (memory == nullptr) continue;
        const double leak = at_least_a_byte(memory->new_.leak());
        if (memory->verdict != MemoryVerdict::unresolved) {
            const double ratio =
                memory->verdict == MemoryVerdict::same ? 1 : leak / at_least_a_byte(memory->base.leak());
            timings.push_back({drift.case_, pass_for(Metric::memory), leak, "", link_for(ratio, {})});
        }
        if (memory->new_.peak_bytes > 0) {
            timings.push_back({drift.case_, pass_for(Metric::peak), *memory->new_.peak_bytes});
        }
    }
}

/// The verdicts and not the series, which have the machine's changes in them.
void add_lone_soak(const SoakResult& soak, const Report& report, std::vector<Timing>& timings) {
    const std::string id = timings.at(0).case_;
    const TrainingReport& training = soak.training;
    const auto drift = std::ranges::find(report.findings, FindingKind::drift, &Finding::kind);
    if (drift != report.findings.end()) {
        timings.push_back({id, pass_for(Metric::drift), drift->ratio.value()});
    } else if (soak.series.front().verdict != SeriesVerdict::unsure) {
        timings.push_back({id, pass_for(Metric::drift), 1});
    }
    const auto memory = std::ranges::find(report.findings, FindingKind::memory, &Finding::kind);
    if (training.memory && training.memory != Growth::unsettled) {
        const double each_second = memory != report.findings.end() ? memory->bytes_per_second.value() : 0;
        timings.push_back(
            {id, pass_for(Metric::memory),
             at_least_a_byte(each_second * training.seconds / static_cast<double>(training.steps))});
    }
    const Series& resident = soak.signals.at("resident_bytes").y;
    if (!resident.empty()) {
        timings.push_back({id, pass_for(Metric::peak), at_least_a_byte(std::ranges::max(resident))});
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
        if (!compared->soaks.empty()) add_paired_soaks(*compared, timings);
    }
    if (const auto* soak = report.as<SoakResult>()) add_lone_soak(*soak, report, timings);
    for (const LoggedSeries* series : record.all<LoggedSeries>()) add_columns(*series, timings);
    return timings;
}

std::string digest_of(const Result& result) {
    std::string text = result.machine;
    for (const Timing& timing : result.timings) {
        // The times tell one result from another, also one that was added before the rest was stored.
        if (read_stored_pass(timing.pass).metric != Metric::time) continue;
        text += fmt::format("\n{}\n{}\n{} {}", timing.case_, timing.pass, timing.ms,
                            timing.link ? timing.link->ratio : 0);
    }
    return fingerprint_text(text);
}

}  // namespace backlash::analyzers
