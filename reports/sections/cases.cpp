#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "reports/charts/charts.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {
namespace {

constexpr const char* absent = "-";

struct PassColumn {
    Column column;
    std::function<std::optional<std::string>(const PassReport&)> cell;
};

template <class Value, class Format>
std::optional<std::string> shown(const std::optional<Value>& value, const Format& format) {
    if (!value) return std::nullopt;
    return format(*value);
}

std::string count_text(double count) {
    if (count >= 1e6) return figure(count / 1e6) + "M";
    return count >= 1e4 ? figure(count / 1e3) + "k" : fmt::format("{:.0f}", count);
}

PassColumn counter_column(const char* title, const char* name, std::string (*format)(double)) {
    return {{title, true}, [=](const PassReport& pass) -> std::optional<std::string> {
                const double* count = pass.counters.find(name);
                return count != nullptr ? std::optional(format(*count)) : std::nullopt;
            }};
}

std::vector<PassColumn> timing_columns() {
    return {
        {{"runs", true},
         [](const PassReport& pass) {
             return shown(pass.executions, [](std::int64_t count) { return std::to_string(count); });
         }},
        {{"ms", true}, [](const PassReport& pass) { return figure(pass.ms); }},
        {{"95% interval", true},
         [](const PassReport& pass) {
             return shown(pass.low, [&](double low) { return figure(low) + " to " + figure(*pass.high); });
         }},
        {{"min", true},
         [](const PassReport& pass) {
             return shown(pass.rounds > 1 ? std::optional(pass.min_ms) : std::nullopt, figure);
         }},
        {{"against fwd", true}, [](const PassReport& pass) { return shown(pass.to_forward, with_bounds); }},
        {{"no broadcast", true}, [](const PassReport& pass) { return shown(pass.twin_ms, figure); }},
        {{"GFLOP/s", true}, [](const PassReport& pass) { return shown(pass.gflops, figure); }},
        {{"roof", true}, [](const PassReport& pass) { return shown(pass.roofline_share, percent); }},
        {{"implementation"},
         [](const PassReport& pass) { return pass.impl.empty() ? std::nullopt : std::optional(pass.impl); }},
    };
}

std::vector<PassColumn> probe_columns() {
    return {
        {{"create", true}, [](const PassReport& pass) { return shown(pass.create_ms, figure); }},
        {{"first run", true}, [](const PassReport& pass) { return shown(pass.first_ms, figure); }},
        {{"reorders", true}, [](const PassReport& pass) { return shown(pass.reorder_ms, figure); }},
        counter_column("CPU time", "task_clock_ms", figure),
        counter_column("IPC", "ipc", figure),
        counter_column("cache miss", "cache_misses", count_text),
        counter_column("branch miss", "branch_misses", count_text),
        counter_column("faults", "page_faults", count_text),
        {{"mallocs", true},
         [](const PassReport& pass) {
             return shown(pass.probe ? pass.probe->allocations : std::nullopt, count_text);
         }},
    };
}

/// Columns that no pass has a value for are left out.
Table table_of_passes(const Report& report, const std::vector<CaseReport>& cases,
                      std::vector<PassColumn> columns) {
    std::erase_if(columns, [&](const PassColumn& column) {
        return std::ranges::none_of(cases, [&](const CaseReport& entry) {
            return std::ranges::any_of(
                entry.passes, [&](const auto& pass) { return column.cell(pass.second).has_value(); });
        });
    });
    const PassSet gaps = passes_with_findings(report);
    Table table{.group_title = "case", .columns = {{"pass"}}};
    for (const PassColumn& column : columns) table.columns.push_back(column.column);
    for (const CaseReport& entry : cases) {
        if (entry.passes.empty()) continue;
        RowGroup& group = table.groups.emplace_back(RowGroup{title_of(entry)});
        for (const auto& [name, pass] : entry.passes) {
            Row& row = group.rows.emplace_back(
                Row{{name}, gaps.contains({entry.id, name}) ? Tone::bad : Tone::plain});
            for (const PassColumn& column : columns) row.cells.push_back(column.cell(pass).value_or(absent));
        }
    }
    return table;
}

Table table_of_sweeps(const std::vector<CaseReport>& cases) {
    Table table{"case", {{"pass"}, {"threads", true}, {"batch", true}, {"ms", true}, {"throughput", true}}};
    for (const CaseReport& entry : cases) {
        if (entry.sweep.empty()) continue;
        RowGroup& group = table.groups.emplace_back(RowGroup{title_of(entry)});
        for (const std::string& pass : entry.passes.names()) {
            for (const SweepPoint& point : entry.sweep) {
                const bool was_timed = point.ms.contains(pass);
                group.rows.push_back({{pass, std::to_string(point.threads), std::to_string(point.mb),
                                       was_timed ? figure(point.ms.at(pass)) : absent,
                                       was_timed ? with_bounds(point.throughput.at(pass)) : "skipped"}});
            }
        }
    }
    return table;
}

}  // namespace

void add_logged_cases(const LogResult& log, const Report& report, Blocks& blocks) {
    constexpr std::size_t most_cases = 10;
    std::vector<CaseReport> longest;
    for (const CaseReport* entry : longest_first(log.cases)) {
        if (longest.size() < most_cases && !entry->passes.empty()) longest.push_back(*entry);
    }
    if (longest.empty()) return;
    blocks.emplace_back(Heading{log.cases.size() > most_cases
                                    ? fmt::format("The {} longest of {} cases", most_cases, log.cases.size())
                                    : "The cases, the longest first"});
    add_chart(chart_of_passes(report, most_cases), blocks);
    blocks.emplace_back(table_of_passes(report, longest, timing_columns()));
    if (const Table here = table_of_passes({}, log.replayed, timing_columns()); !here.groups.empty()) {
        blocks.emplace_back(Heading{"Replayed on this machine"});
        blocks.emplace_back(here);
    } else if (report.as<WatchResult>() != nullptr && log.trace) {
        blocks.emplace_back(
            Paragraph{"backlash explain RECORD --replay runs the worst of these here, to find remedies."});
    }
}

void add_case_tables(const RunResult& run, const Report& report, Blocks& blocks) {
    constexpr std::size_t most_in_the_chart = 24;
    const Table timings = table_of_passes(report, run.cases, timing_columns());
    if (timings.groups.empty()) return;
    blocks.emplace_back(Heading{"Steady state"});
    add_chart(chart_of_passes(report, most_in_the_chart), blocks);
    blocks.emplace_back(timings);
    add_chart(chart_of_roofline(report), blocks);
    if (run.network_step_ms) {
        const std::string interval = run.network_step_low
                                         ? fmt::format(" [{}, {}]", duration(*run.network_step_low),
                                                       duration(run.network_step_high.value()))
                                         : "";
        blocks.emplace_back(
            Paragraph{fmt::format("With their repeats and reorders, these layers take {}{} in each step.",
                                  duration(*run.network_step_ms), interval)});
    }
    if (const Table sweeps = table_of_sweeps(run.cases); !sweeps.groups.empty()) {
        blocks.emplace_back(Heading{"Scaling, with samples a second against the case as given"});
        for (const CaseReport& entry : run.cases) add_chart(chart_of_sweep(entry), blocks);
        blocks.emplace_back(sweeps);
    }
    blocks.emplace_back(Heading{"Other costs in ms, and counts for one execution"});
    blocks.emplace_back(table_of_passes(report, run.cases, probe_columns()));
}

}  // namespace backlash::reports
