#include <fmt/core.h>

#include "base/masking.hpp"
#include "reports/sections/sections.hpp"
#include "reports/wording/words.hpp"

namespace backlash::reports {
namespace {

std::string sameness_in_words(const TuningReport& tuning) {
    if (!tuning.difference) return "not compared, which needs PyTorch's steps";
    std::string text =
        fmt::format("the first step's loss differs by {:.1g} of its size", tuning.difference->loss);
    if (const auto& gradients = tuning.difference->gradients) {
        text += fmt::format(", and no weight's gradient by more than {:.1g}", *gradients);
    }
    return text;
}

void add_pasting(const TuningReport& tuning, Blocks& blocks) {
    Facts facts{{{tuning.has_steps ? "step" : "time",
                  fmt::format("from {} to {}, in {} after the search", duration(*tuning.before_ms),
                              duration(*tuning.after_ms), counted(tuning.pairs, "fresh pair"))},
                 {"results", sameness_in_words(tuning)}}};
    for (const TriedRemedy& one : tuning.tried) {
        if (one.kept && one.steps_to_pay_off) {
            facts.facts.push_back(
                {"compiling", fmt::format("pays off after {:.0f} steps", *one.steps_to_pay_off)});
        }
    }
    blocks.emplace_back(facts);
    if (!tuning.environment.empty()) {
        std::vector<std::string> lines;
        for (const auto& [name, value] : tuning.environment) {
            lines.push_back(fmt::format("export {}={}", name, printable_command(shell_word(value))));
        }
        blocks.emplace_back(Paragraph{"Set this before the job starts:"});
        blocks.emplace_back(Listing{join(lines, "\n")});
    }
    if (tuning.code.empty()) return;
    blocks.emplace_back(Paragraph{tuning.code.starts_with("#include")
                                      ? "Put this into the program:"
                                      : "Paste this into the script, right after any import torch:"});
    blocks.emplace_back(Listing{tuning.code});
}

Table table_of_tried(const TuningReport& tuning) {
    Table table{"", {{"change"}, {"speed-up", true}, {"pairs", true}, {"outcome"}}, {{}}};
    for (const TriedRemedy& one : tuning.tried) {
        std::string outcome = pick(
            one.outcome, {"kept", "another was better", "no gain", "could not tell", "not confirmed",
                          "other results", "its results could not be checked", "failed", "no time left"});
        if (one.changes_arithmetic) outcome += "; changes the arithmetic";
        table.groups.front().rows.push_back(
            {{one.summary, one.speedup ? with_bounds({*one.speedup, one.low, one.high}) : "-",
              std::to_string(one.pairs), outcome},
             one.kept ? Tone::plain : Tone::quiet});
    }
    return table;
}

}  // namespace

void add_tuning(const TuningReport& tuning, Blocks& blocks) {
    if (tuning.error) blocks.emplace_back(failure_callout("", *tuning.error));
    if (tuning.failure) blocks.emplace_back(failure_callout("all that seemed to help", *tuning.failure));
    if (tuning.helps()) add_pasting(tuning, blocks);
    if (tuning.tried.empty()) return;
    blocks.emplace_back(Heading{"What was tried, each on top of those kept before it"});
    blocks.emplace_back(table_of_tried(tuning));
    for (const TriedRemedy& one : tuning.tried) {
        if (!one.error || tuning.error) continue;
        const std::vector<std::string> lines = split(*one.error, '\n');
        blocks.emplace_back(Paragraph{fmt::format("With {}: {}{}", spaced(one.name), lines.front(),
                                                  lines.size() > 1 ? ": " + trimmed(lines.back()) : ".")});
    }
}

}  // namespace backlash::reports
