#include <fmt/core.h>

#include <cmath>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "reports/charts/charts.hpp"
#include "reports/sections/sections.hpp"
#include "reports/wording/words.hpp"

namespace backlash::reports {
namespace {

std::string size_in_words(const BisectStep& step) {
    if (const auto bytes = step.bytes_per_step) return (*bytes < 0 ? "-" : "+") + byte_size(std::abs(*bytes));
    return step.ratio ? with_interval({*step.ratio, step.low, step.high}) : "-";
}

Table table_of_steps(const BisectReport& bisect) {
    constexpr std::size_t longest_subject = 28;
    const bool is_of_time = bisect.metric == Metric::time;
    Table table{"",
                {{"commit"},
                 {"subject"},
                 {"against"},
                 {pick(bisect.metric, {"change in time", "drift", "kept a step"}), true},
                 {is_of_time ? "pairs" : "soak", true},
                 {"verdict"}},
                {{}}};
    for (const BisectStep& step : bisect.steps) {
        const Tone tone = step.verdict == Placing::skipped ? Tone::quiet : Tone::plain;
        table.groups.front().rows.push_back(
            {{short_id(step.commit), shortened(step.subject, longest_subject), short_id(step.base),
              size_in_words(step),
              step.soak_seconds ? clock_time(*step.soak_seconds) : std::to_string(step.pairs),
              spaced(name_of(step.verdict))},
             step.verdict == Placing::confirmed ? Tone::bad : tone});
    }
    return table;
}

}  // namespace

void add_bisection(const BisectReport& bisect, Blocks& blocks) {
    if (bisect.steps.empty()) return;
    if (bisect.suspects.size() > 1) {
        constexpr std::size_t most_suspects = 20;
        Facts suspects;
        for (const Commit& commit : bisect.suspects) {
            if (suspects.facts.size() < most_suspects) {
                suspects.facts.push_back({short_id(commit.id), commit.subject});
            }
        }
        blocks.emplace_back(Heading{bisect.suspects.size() > most_suspects
                                        ? fmt::format("The first {} suspects", most_suspects)
                                        : "The suspects"});
        blocks.emplace_back(suspects);
    }
    blocks.emplace_back(Heading{fmt::format("The commits tried, of {}, for {} {}", bisect.commits,
                                            bisect.case_.value_or("the case"), bisect.pass.value_or(""))});
    add_chart(chart_of_bisection(bisect), blocks);
    blocks.emplace_back(table_of_steps(bisect));
    for (const BisectStep& step : bisect.steps) {
        if (!step.reason) continue;
        Callout callout = failure_callout(commit_title({step.commit, step.subject}), *step.reason);
        callout.label = "SKIPPED";
        callout.tone = Tone::quiet;
        // The last lines of a build's log have its error.
        constexpr std::ptrdiff_t most_lines = 3;
        if (std::ssize(callout.facts) > most_lines) {
            callout.facts.erase(callout.facts.begin(), callout.facts.end() - most_lines);
        }
        if (!callout.facts.empty()) callout.facts.front().label = "output";
        blocks.emplace_back(callout);
    }
}

}  // namespace backlash::reports
