// Charts of layers, and of the machine that ran them.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"
#include "reports/charts/charts.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {
namespace {

/// Those with a gap first, and then the longest.
std::vector<const CaseReport*> cases_to_draw(const Report& report, std::size_t most) {
    std::vector<const CaseReport*> cases = longest_first(cases_in(report));
    std::erase_if(cases, [](const CaseReport* entry) { return entry->passes.empty(); });
    const PassSet gaps = passes_with_findings(report);
    std::stable_partition(cases.begin(), cases.end(), [&](const CaseReport* entry) {
        return std::ranges::any_of(entry->passes, [&](const auto& pass) {
            return gaps.contains({entry->id, pass.first});
        });
    });
    cases.resize(std::min(cases.size(), most));
    return cases;
}

std::string with_count(const std::string& title, std::size_t drawn, const Report& report) {
    const auto all = static_cast<std::size_t>(std::ranges::count(
        cases_in(report), false, [](const CaseReport& entry) { return entry.passes.empty(); }));
    return drawn < all
               ? fmt::format("{}, for {} of {} cases: those with gaps, and the longest", title, drawn, all)
               : title;
}

/// F, D, W or B.
std::string letter_of(const std::string& pass) {
    return {static_cast<char>(std::toupper(pass[pass.find('_') + 1]))};
}

void add_roofs(Panel& panel, const Limits& limits) {
    double least = 1;
    double most = 100;
    for (const Curve& curve : panel.curves) {
        least = std::min(least, std::ranges::min(curve.track.x) / 2);
        most = std::max(most, std::ranges::max(curve.track.x) * 2);
    }
    const double peak = limits.peak_gflops.begin()->second;
    for (const Bandwidth& level : limits.bandwidths) {
        const double rate = level.gigabytes_per_second;
        const double ridge = std::clamp(peak / rate, least, most);
        panel.curves.push_back(
            {"roof of " + level.level,
             {{least, ridge, most},
              {std::min(least * rate, peak), std::min(ridge * rate, peak), std::min(most * rate, peak)}},
             Stroke::line,
             Tone::quiet});
    }
}

}  // namespace

std::optional<Chart> chart_of_passes(const Report& report, std::size_t most_cases) {
    const PassSet gaps = passes_with_findings(report);
    Bars bars{{"ms"}};
    for (const CaseReport* entry : cases_to_draw(report, most_cases)) {
        BarGroup& group = bars.groups.emplace_back(BarGroup{title_of(*entry)});
        for (const auto& [name, pass] : entry->passes) {
            const bool is_gap = gaps.contains({entry->id, name});
            group.bars.push_back({name + (is_gap ? " (gap)" : ""), duration(pass.ms), pass.ms, pass.low,
                                  pass.high, is_gap ? Tone::bad : Tone::plain});
        }
    }
    if (bars.groups.empty()) return std::nullopt;
    return Chart{with_count("The time of each pass", bars.groups.size(), report), bars};
}

std::optional<Chart> chart_of_remedies(const Report& report) {
    Bars bars{{"ms"}};
    for (const Finding& finding : report.findings) {
        if (!finding.remedy) continue;
        const Remedy& remedy = *finding.remedy;
        const std::string title = finding.case_.value_or("") + ": " + remedy.summary;
        if (std::ranges::count(bars.groups, title, &BarGroup::title) > 0) continue;
        bars.groups.push_back(
            {title,
             {{"before", duration(remedy.before_ms), remedy.before_ms, {}, {}, Tone::bad},
              {"after", fmt::format("{}, {} faster", duration(remedy.after_ms), times(remedy.speedup)),
               remedy.after_ms}}});
    }
    if (bars.groups.empty()) return std::nullopt;
    return Chart{"Each layer, before and after its remedy", bars};
}

std::optional<Chart> chart_of_roofline(const Report& report) {
    const auto& limits = report.context.limits;
    if (!limits || limits->peak_gflops.empty()) return std::nullopt;
    const PassSet gaps = passes_with_findings(report);
    Panel panel{.y = {"GFLOP/s; F is forward, D backward data, W backward weights, B backward", Spacing::log},
                .is_tall = true};
    for (const CaseReport* entry : cases_to_draw(report, 40)) {
        Curve curve{title_of(*entry)};
        for (const auto& [name, pass] : entry->passes) {
            if (!(pass.flops_per_byte > 0 && pass.gflops > 0)) continue;
            curve.track.x.push_back(*pass.flops_per_byte);
            curve.track.y.push_back(*pass.gflops);
            curve.letters.push_back(
                {letter_of(name), gaps.contains({entry->id, name}) ? Tone::bad : Tone::plain});
        }
        constexpr std::size_t most_named = 12;
        if (panel.curves.size() < most_named) curve.number = std::to_string(panel.curves.size() + 1);
        if (!curve.letters.empty()) panel.curves.push_back(std::move(curve));
    }
    if (panel.curves.empty()) return std::nullopt;
    const std::string title =
        with_count("The roofline, with each case's passes joined", panel.curves.size(), report);
    add_roofs(panel, *limits);
    return Chart{title, Plots{{"operations for each byte", Spacing::log}, {panel}}};
}

std::optional<Chart> chart_of_sweep(const CaseReport& entry) {
    if (entry.sweep.empty()) return std::nullopt;
    const bool is_of_threads = entry.sweep.front().threads != entry.sweep.back().threads;
    Panel panel{.y = {"samples a second, as a multiple of the case as given"}, .is_tall = true};
    for (const std::string& pass : entry.passes.names()) {
        Curve& curve = panel.curves.emplace_back(Curve{pass, {}, Stroke::joined_dots});
        for (const SweepPoint& point : entry.sweep) {
            if (!point.throughput.contains(pass)) continue;
            curve.track.x.push_back(static_cast<double>(is_of_threads ? point.threads : point.mb));
            curve.track.y.push_back(point.throughput.at(pass).ratio);
        }
    }
    return Chart{"How " + title_of(entry) + " scales",
                 Plots{{is_of_threads ? "threads" : "batch size", Spacing::log}, {panel}}};
}

std::optional<Chart> chart_of_trace(const TraceReport& trace) {
    constexpr std::size_t most_bars = 16;
    BarGroup group;
    for (const TimeShare& part : trace.by_primitive) {
        if (group.bars.size() == most_bars) break;
        group.bars.push_back({part.primitive + " " + part.pass,
                              fmt::format("{}, {}", duration(part.ms), percent(part.share)), part.ms});
    }
    if (trace.creation_ms > 0) {
        group.bars.push_back(
            {"all creation", duration(trace.creation_ms), trace.creation_ms, {}, {}, Tone::quiet});
    }
    if (group.bars.empty()) return std::nullopt;
    return Chart{"Time by primitive and pass", Bars{{"ms"}, {group}}};
}

std::optional<Chart> chart_of_topology(const Machine& machine, const ProbeReading& probe) {
    std::map<std::pair<int, int>, std::map<int, Tile>> nodes;
    for (const Cpu& cpu : machine.cpus) {
        Tile& core = nodes[{cpu.package, cpu.numa_node}][cpu.core];
        if (core.lines.empty()) {
            core.lines = {
                fmt::format("core {}{}", cpu.core, cpu.kind > 0 ? fmt::format(", kind {}", cpu.kind) : "")};
        }
        std::vector<std::string> threads;
        for (std::size_t thread = 0; thread < probe.threads.size(); ++thread) {
            if (probe.threads[thread].cpu == cpu.number) threads.push_back(std::to_string(thread));
        }
        const std::string ours =
            threads.size() == 1 ? "thread " + threads.front() : counted(threads.size(), "thread");
        core.lines.push_back(fmt::format("CPU {}: {}", cpu.number, threads.empty() ? "free" : ours));
        core.is_marked = core.is_marked || !threads.empty();
    }
    Tiles tiles;
    for (const auto& [place, cores] : nodes) {
        TileGroup& group = tiles.groups.emplace_back(
            TileGroup{fmt::format("package {}, NUMA node {}", place.first, place.second)});
        for (const auto& [number, core] : cores) group.tiles.push_back(core);
    }
    if (tiles.groups.empty()) return std::nullopt;
    return Chart{"The cores that may be used, and where the threads ran", tiles};
}

}  // namespace backlash::reports
