#include <fmt/core.h>

#include "base/figures.hpp"
#include "reports/sections/sections.hpp"
#include "reports/wording/words.hpp"

namespace backlash::reports {
namespace {

Table table_of_changed_functions(const CodeChange& code) {
    Table table{"", {{"function"}, {"base ms", true}, {"change in ms"}}, {{}}};
    for (const FunctionChange& one : code.functions) {
        table.groups.front().rows.push_back(
            {{in_words(one.place(1)) + (one.waits ? ", waiting" : ""), figure(one.base_ms),
              fmt::format("{}{} {}", one.change_ms > 0 ? "+" : "", figure(one.change_ms),
                          bounds(one.low, one.high))}});
    }
    return table;
}

}  // namespace

void add_code_changes(const std::vector<CodeChange>& changes, Blocks& blocks) {
    constexpr std::size_t most_shown = 3;
    for (const CodeChange& code : std::span(changes).first(std::min(changes.size(), most_shown))) {
        const std::string which =
            changes.size() > 1 ? fmt::format(" in {} of {}", code.pass, code.case_) : "";
        if (!code.functions.empty()) {
            blocks.emplace_back(Heading{"The functions that changed" + which +
                                        ", with intervals that all hold with 95% confidence"});
            blocks.emplace_back(table_of_changed_functions(code));
        }
        if (!code.stacks.empty()) {
            blocks.emplace_back(Chart{"The new side" + which + ": red has grown, and green has shrunk",
                                      flames_of(code.stacks)});
        }
    }
}

void add_commands(const CompareResult& compared, Blocks& blocks) {
    if (compared.changes.empty() || !compared.changes.front().pacing) return;
    const PassChange& change = compared.changes.front();
    std::vector<Fact> facts{
        {"change", change_with_verdict(change)},
        {"times", fmt::format("{} on the base, {} on the new side", duration(change.base_ms),
                              duration(change.new_ms))},
        {"turns",
         fmt::format("{}, in {} of processes",
                     pick(*change.pacing, {"step by step", "between progress lines, in slices of 5 to 10 ms",
                                           "slices of 5 to 10 ms, and longer while one waits", "whole runs"}),
                     counted(change.samples, "pair"))}};
    if (change.kept_heap) {
        facts.push_back({"heap",
                         "both sides allocate alike, so malloc was kept from trimming it; your job's own "
                         "step may be longer"});
    }
    const MemoryChange* memory = row_of_case(compared.memory_changes, change.case_);
    if (memory != nullptr && memory->base.peak_bytes && memory->new_.peak_bytes) {
        facts.push_back({"peak memory", fmt::format("{} on the base, {} on the new side",
                                                    byte_size(*memory->base.peak_bytes),
                                                    byte_size(*memory->new_.peak_bytes))});
    }
    blocks.emplace_back(Heading{change.pass == whole_run ? "The whole run" : "The step"});
    blocks.emplace_back(Facts{facts});
}

}  // namespace backlash::reports
