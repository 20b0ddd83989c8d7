#include "reports/formats/abridgement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "base/figures.hpp"

namespace backlash::reports {
namespace {

/// Gives a note on what went, if anything did.
std::optional<Paragraph> abridge(Table& table, std::size_t most_rows, const char* where_all_is) {
    std::vector<const Row*> rows;
    for (const RowGroup& group : table.groups) {
        for (const Row& row : group.rows) rows.push_back(&row);
    }
    if (rows.size() <= most_rows) return std::nullopt;
    // No unchanged row stays, since a part of them would look like a choice.
    const std::size_t unchanged =
        std::erase_if(rows, [](const Row* row) { return row->tone == Tone::quiet; });
    std::stable_partition(rows.begin(), rows.end(), [](const Row* row) { return row->tone == Tone::bad; });
    const std::size_t others = rows.size() - std::min(rows.size(), most_rows);
    const std::set<const Row*> kept(rows.begin(), rows.end() - static_cast<std::ptrdiff_t>(others));

    std::vector<RowGroup> groups;
    for (const RowGroup& group : table.groups) {
        RowGroup shorter{group.title, {}, group.detail};
        std::ranges::copy_if(group.rows, std::back_inserter(shorter.rows),
                             [&](const Row& row) { return kept.contains(&row); });
        if (!shorter.rows.empty()) groups.push_back(std::move(shorter));
    }
    table.groups = std::move(groups);
    std::string gone = counted(unchanged > 0 ? unchanged : others, unchanged > 0 ? "unchanged row" : "row");
    if (unchanged > 0 && others > 0) gone += fmt::format(" and {} more", others);
    return Paragraph{fmt::format("Left out {}: {}.", where_all_is, gone)};
}

}  // namespace

std::vector<Block> abridged(const std::vector<Block>& blocks, std::size_t most_findings,
                            std::size_t most_rows, const char* where_all_is) {
    const auto is_finding = [](const Block& block) { return std::holds_alternative<Callout>(block); };
    const auto all = static_cast<std::size_t>(std::ranges::count_if(blocks, is_finding));
    std::vector<Block> shorter;
    std::size_t findings = 0;
    for (const Block& block : blocks) {
        if (is_finding(block) && ++findings > most_findings) {
            if (findings == most_findings + 1) {
                shorter.emplace_back(Paragraph{fmt::format("Left out {}: {}.", where_all_is,
                                                           counted(all - most_findings, "more finding"))});
            }
            continue;
        }
        Table* table = std::get_if<Table>(&shorter.emplace_back(block));
        if (const auto note = table != nullptr ? abridge(*table, most_rows, where_all_is) : std::nullopt) {
            shorter.emplace_back(*note);
        }
    }
    return shorter;
}

}  // namespace backlash::reports
