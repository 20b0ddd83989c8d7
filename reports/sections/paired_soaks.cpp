// A comparison's soaks: their verdicts, and both sides' signals side by side.

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"
#include "reports/charts/charts.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {
namespace {

bool has_moved(const PairedSoakReport& soak, const CompareResult& compared) {
    const MemoryChange* memory = row_of_case(compared.memory_changes, soak.case_);
    return row_of_case(compared.drifts, soak.case_)->differs() ||
           (memory != nullptr && memory->verdict != MemoryVerdict::same);
}

std::string both_sides(const MemoryChange& memory, std::string (*write)(const SideMemory&)) {
    return write(memory.base) + " to " + write(memory.new_);
}

std::string kept_in_words(const MemoryChange& memory) {
    if (memory.base.leak() + memory.new_.leak() == 0) {
        return memory.verdict == MemoryVerdict::same ? "nothing" : name_of(memory.verdict);
    }
    return both_sides(memory, [](const SideMemory& side) { return byte_size(side.leak()); }) + " " +
           name_of(memory.verdict);
}

Table table_of_soaks(const CompareResult& compared) {
    Table table{"case", {{"soaked"}, {"drift"}, {"kept a step"}, {"peak"}}};
    for (const PairedSoakReport& soak : compared.soaks) {
        const PassChange& drift = *row_of_case(compared.drifts, soak.case_);
        const MemoryChange* memory = row_of_case(compared.memory_changes, soak.case_);
        Row row{{clock_time(soak.seconds) + (soak.is_whole ? "" : ", stopped"),
                 drift.low ? change_with_verdict(drift) : "too short", "-", "-"},
                has_moved(soak, compared) || drift.verdict != Verdict::same ? Tone::plain : Tone::quiet};
        if (memory != nullptr) {
            row.cells[2] = kept_in_words(*memory);
            row.cells[3] = both_sides(*memory, [](const SideMemory& side) {
                return side.peak_bytes ? byte_size(*side.peak_bytes) : "-";
            });
        }
        row.tones.assign(row.cells.size(), row.tone);
        if (drift.verdict == Verdict::slower) row.tone = row.tones[1] = Tone::bad;
        if (memory != nullptr && memory->verdict == MemoryVerdict::more) row.tone = row.tones[2] = Tone::bad;
        table.groups.push_back({soak.case_, {row}});
    }
    return table;
}

Table table_of_both_signals(const PairedSoakReport& soak) {
    Table table{
        "",
        {{"signal"}, {"base early", true}, {"base late", true}, {"new early", true}, {"new late", true}},
        {{}}};
    for (const auto& [name, after] : soak.new_.signals) {
        const Shift* before = soak.base.signals.find(name);
        if (before == nullptr ||
            (before->early == 0 && before->late == 0 && after.early == 0 && after.late == 0)) {
            continue;
        }
        const auto base = cells_of_signal(name, *before);
        const auto changed = cells_of_signal(name, after);
        table.groups.front().rows.push_back(
            {{base[0], base[1], base[2], changed[1], changed[2]}, Tone::plain});
    }
    return table;
}

Table table_of_both_experiments(const PairedSoakReport& soak) {
    Table table{"side", {{"in turns with its late state"}, {"speed", true}, {"rounds", true}}};
    for (const auto& [name, side] : {std::pair("base", &soak.base), std::pair("new", &soak.new_)}) {
        if (side->experiments.empty()) continue;
        RowGroup& group = table.groups.emplace_back(RowGroup{name});
        for (const ExperimentReport& tried : side->experiments) {
            group.rows.push_back(row_of_experiment(tried));
        }
    }
    return table;
}

}  // namespace

void add_paired_soaks(const CompareResult& compared, Blocks& blocks) {
    // Each has a chart of some hundred kilobytes.
    constexpr std::size_t most_in_detail = 8;
    if (compared.soaks.empty()) return;
    blocks.emplace_back(Heading{"How the new side holds up against the base"});
    blocks.emplace_back(table_of_soaks(compared));
    std::vector<const PairedSoakReport*> soaks;
    for (const PairedSoakReport& soak : compared.soaks) soaks.push_back(&soak);
    const auto rest = std::stable_partition(
        soaks.begin(), soaks.end(), [&](const PairedSoakReport* soak) { return has_moved(*soak, compared); });
    const auto with_tables = static_cast<std::size_t>(rest - soaks.begin());
    for (std::size_t i = 0; i < std::min(soaks.size(), most_in_detail); ++i) {
        const PairedSoakReport& soak = *soaks[i];
        add_chart(chart_of_paired_soak(soak), blocks);
        if (i >= with_tables && soaks.size() > 1) continue;
        blocks.emplace_back(Heading{"Signals of " + soak.case_ + " that were not zero"});
        blocks.emplace_back(table_of_both_signals(soak));
        if (soak.base.experiments.empty() && soak.new_.experiments.empty()) continue;
        blocks.emplace_back(Heading{"Experiments on " + soak.case_});
        blocks.emplace_back(table_of_both_experiments(soak));
    }
}

}  // namespace backlash::reports
