// A model's step in a comparison, by its phases and the layers that moved most.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {
namespace {

/// The phases stay first. Gives how many went.
std::size_t keep_largest_layers(std::vector<PassChange>& parts) {
    constexpr std::ptrdiff_t most_layers = 8;
    const auto layers =
        std::ranges::find_if(parts, [](const PassChange& part) { return part.layer.has_value(); });
    std::ranges::stable_sort(layers, parts.end(), std::greater(), [](const PassChange& part) {
        return std::pair(part.differs(), std::abs(part.lost_ms()));
    });
    const std::size_t all = parts.size();
    parts.erase(layers + std::min(most_layers, parts.end() - layers), parts.end());
    return all - parts.size();
}

bool has_other_impl(const PassChange& part) {
    return part.base_impl != part.new_impl;
}

Table table_of_parts(const PassChange& step, std::vector<PassChange> parts) {
    Table table{"", {{"part"}, {"base ms", true}, {"change"}}, {{}}};
    const bool has_shares = step.differs();
    const bool has_impls = std::ranges::any_of(parts, has_other_impl);
    if (has_shares) table.columns.push_back({"share", true});
    if (has_impls) table.columns.push_back({"now runs"});
    parts.insert(parts.begin(), step)->share = 1;
    for (const PassChange& part : parts) {
        Row& row = table.groups.front().rows.emplace_back(Row{
            {part.pass, figure(part.base_ms),
             part.verdict == Verdict::unresolved ? with_interval(part.size()) : change_with_verdict(part)},
            part.differs() ? Tone::plain : Tone::quiet});
        if (part.verdict == Verdict::slower && step.verdict == Verdict::slower) row.tone = Tone::bad;
        if (has_shares) row.cells.push_back(part.share ? percent(*part.share) : "");
        if (has_impls) row.cells.push_back(has_other_impl(part) ? part.new_impl.value_or("") : "");
    }
    return table;
}

}  // namespace

void add_step_parts(const CompareResult& compared, Blocks& blocks) {
    for (const PassChange& step : compared.changes) {
        if (!step.has_parts) continue;
        std::vector<PassChange> parts;
        std::ranges::copy_if(compared.parts, std::back_inserter(parts),
                             [&](const PassChange& part) { return part.case_ == step.case_; });
        // What comes before the steps goes after their phases.
        std::stable_partition(
            parts.begin(),
            std::ranges::find_if(parts, [](const PassChange& part) { return part.layer.has_value(); }),
            [](const PassChange& part) { return part.phase.has_value(); });
        const std::size_t left_out = keep_largest_layers(parts);
        blocks.emplace_back(
            Heading{step.pacing ? "Part by part" : "The step of " + step.case_ + ", part by part"});
        blocks.emplace_back(table_of_parts(step, std::move(parts)));
        if (left_out > 0) {
            blocks.emplace_back(Paragraph{fmt::format("--format json has {} of layers that moved less.",
                                                      counted(left_out, "more pass"))});
        }
    }
}

}  // namespace backlash::reports
