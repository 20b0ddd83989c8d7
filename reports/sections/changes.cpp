#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"
#include "reports/charts/charts.hpp"
#include "reports/sections/grid.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {
namespace {

/// A layer has either `bwd` or `bwd_data`, so they share a column.
std::string column_for(const std::string& pass) {
    return pass == pass::bwd ? pass::bwd_data : pass;
}

Named<std::vector<std::string>> columns_of(const std::vector<PassChange>& changes) {
    Named<std::vector<std::string>> columns;
    for (const PassChange& change : changes) {
        std::vector<std::string>& passes = columns[column_for(change.pass)];
        if (!is_one_of(change.pass, passes)) passes.push_back(change.pass);
    }
    return columns;
}

Tone tone_of(const PassChange& change) {
    if (change.verdict == Verdict::slower) return Tone::bad;
    return change.verdict == Verdict::same ? Tone::quiet : Tone::plain;
}

/// In per cent however large, so that a column can be read down.
std::string change_in_percent(const PassChange& change) {
    const auto text = [](double ratio) {
        return ratio < 2 ? change_text(ratio) : fmt::format("{:+.0f}%", 100 * (ratio - 1));
    };
    return text(change.ratio) +
           (change.low ? fmt::format(" [{}, {}]", text(*change.low), text(change.high.value())) : "");
}

std::string implementations_of(const PassChange& change) {
    return change.base_impl && change.new_impl ? *change.base_impl + " → " + *change.new_impl : "";
}

std::string whole_cell(const PassChange& change) {
    return trimmed(fmt::format("{} → {}, {} {} {}", duration(change.base_ms), duration(change.new_ms),
                               change_in_percent(change), name_of(change.verdict),
                               change.base_impl ? "(" + implementations_of(change) + ")" : ""));
}

Row row_of(std::span<const PassChange> changes, const std::vector<std::string>& columns, Medium medium) {
    Row row{.tone = Tone::quiet};
    for (const std::string& column : columns) {
        std::vector<std::string> cells;
        Tone& tone = row.tones.emplace_back(Tone::quiet);
        for (const PassChange& change : changes) {
            if (column_for(change.pass) != column) continue;
            cells.push_back(medium == Medium::comment ? whole_cell(change) : change_with_verdict(change));
            for (Tone* worst : {&tone, &row.tone}) {
                if (tone_of(change) == Tone::bad || *worst == Tone::quiet) *worst = tone_of(change);
            }
        }
        row.cells.push_back(join(cells, ", "));
    }
    return row;
}

std::vector<ChangesOfCase> changes_by_case(const CompareResult& compared) {
    std::vector<ChangesOfCase> cases;
    std::span<const PassChange> rest = compared.changes;
    for (const CaseReport& entry : compared.cases) {
        if (!entry.passes.empty()) cases.push_back({&entry, rest.first(entry.passes.size())});
        rest = rest.subspan(entry.passes.size());
    }
    return cases;
}

/// A page with the samples of a thousand cases would be too large to attach.
std::set<const CaseReport*> cases_with_panels(const CompareResult& compared) {
    constexpr std::size_t most_panels = 300;
    std::set<const CaseReport*> detailed;
    std::size_t panels = 0;
    for (const ChangesOfCase& one : changes_by_weight(compared)) {
        if ((panels += one.changes.size()) <= most_panels) detailed.insert(one.entry);
    }
    return detailed;
}

void add_side_columns(const ComparisonReport& sides, Table& table) {
    constexpr std::size_t longest_title = 16;
    const bool are_short = std::max(sides.base.label.size(), sides.new_.label.size()) <= longest_title;
    table.columns.push_back({are_short ? sides.base.label : "base", true});
    table.columns.push_back({are_short ? sides.new_.label : "new", true});
}

Table with_a_row_for_each_pass(const CompareResult& compared) {
    Table table{"case", {{"pass"}}};
    add_side_columns(compared.comparison, table);
    table.columns.insert(table.columns.end(), {{"change", true}, {"verdict"}});
    const bool has_implementations = std::ranges::any_of(
        compared.changes, [](const PassChange& change) { return change.base_impl.has_value(); });
    if (has_implementations) table.columns.push_back({"implementation"});
    for (const ChangesOfCase& one : changes_by_case(compared)) {
        RowGroup& group = table.groups.emplace_back(RowGroup{title_of(*one.entry)});
        for (const PassChange& change : one.changes) {
            Row& row =
                group.rows.emplace_back(Row{{change.pass, duration(change.base_ms), duration(change.new_ms),
                                             change_in_percent(change), name_of(change.verdict)},
                                            tone_of(change)});
            if (has_implementations) row.cells.push_back(implementations_of(change));
        }
    }
    return table;
}

void add_table_of_changes(const CompareResult& compared, bool is_of_ends, Medium medium, Blocks& blocks) {
    const std::set<const CaseReport*> detailed = cases_with_panels(compared);
    const std::vector<ChangesOfCase> cases = changes_by_case(compared);
    std::vector<std::string> ids;
    ids.reserve(cases.size());
    for (const ChangesOfCase& one : cases) ids.push_back(one.entry->id);
    const std::optional<Grid> grid = grid_of(ids);
    const Named<std::vector<std::string>> columns = columns_of(compared.changes);

    Table table{.group_title = grid ? "" : "case"};
    for (const std::string& parameter : grid ? grid->parameters : std::vector<std::string>{}) {
        table.columns.push_back({parameter});
    }
    for (const auto& [column, passes] : columns) table.columns.push_back({either(passes)});
    // Saved figures are the user's own, who will want to find them again.
    const bool has_figures =
        !compared.comparison.paired && cases.size() == compared.changes.size() && medium != Medium::comment;
    if (has_figures) add_side_columns(compared.comparison, table);
    for (std::size_t i = 0; i < cases.size(); ++i) {
        Row row = row_of(cases[i].changes, columns.names(), medium);
        if (const PassChange& change = cases[i].changes.front(); has_figures) {
            row.cells.insert(row.cells.end(), {duration(change.base_ms), duration(change.new_ms)});
        }
        if (grid) {
            row.cells.insert(row.cells.begin(), grid->values[i].begin(), grid->values[i].end());
            row.tones.insert(row.tones.begin(), grid->values[i].size(), Tone::plain);
        }
        table.groups.push_back(
            {grid ? "" : title_of(*cases[i].entry),
             {row},
             detailed.contains(cases[i].entry) ? chart_of_pairs(cases[i].changes) : std::nullopt});
    }
    blocks.emplace_back(Heading{(is_of_ends ? "Change between the ends" : "Change in time") +
                                (grid ? " for " + grid->common : "") +
                                ", with intervals that all hold with 95% confidence"});
    // A long chart would push the table out of sight.
    constexpr std::size_t most_cases_above = 20;
    blocks.emplace_back(medium == Medium::comment && !grid ? with_a_row_for_each_pass(compared) : table);
    if (auto chart = chart_of_changes(compared); chart && !is_of_ends) {
        blocks.insert(blocks.end() - (cases.size() <= most_cases_above ? 1 : 0), std::move(*chart));
    }
}

void add_what_would_settle(const CompareResult& compared, Blocks& blocks) {
    std::vector<double> seconds;
    bool has_single_sample = false;
    for (const PassChange& change : compared.changes) {
        if (change.seconds_to_settle) seconds.push_back(std::ceil(*change.seconds_to_settle));
        has_single_sample = has_single_sample || (change.samples < 2 && !change.low);
    }
    std::ranges::sort(seconds);
    const auto unresolved = static_cast<std::size_t>(
        std::ranges::count(compared.changes, Verdict::unresolved, &PassChange::verdict));
    if (seconds.size() == 1) {
        blocks.emplace_back(Paragraph{fmt::format("--budget {:.0f}s should settle {}.", seconds.front(),
                                                  unresolved == 1 ? "it" : "one pass")});
    }
    if (seconds.size() > 1) {
        blocks.emplace_back(Paragraph{
            fmt::format("--budget {:.0f}s should settle half of the unresolved passes, and {:.0f}s all {}.",
                        seconds[(seconds.size() - 1) / 2], seconds.back(), seconds.size())});
    }
    if (unresolved > 0 && compared.comparison.contention) {
        blocks.emplace_back(
            Paragraph{"The machine was contended, so a quiet one would settle more than a larger --budget."});
    } else if (seconds.size() < unresolved && compared.comparison.paired) {
        blocks.emplace_back(
            Paragraph{fmt::format("{} too near the threshold, for this much noise, to settle within an hour.",
                                  unresolved - seconds.size() == 1 ? "One pass is" : "Some passes are")});
    }
    if (has_single_sample && !compared.comparison.paired) {
        blocks.emplace_back(
            Paragraph{"A single sample gets a verdict only beyond 2x at least; save several repetitions of "
                      "each side."});
    }
}

void add_what_was_not_seen(const CompareResult& compared, Blocks& blocks) {
    std::optional<double> rarest;
    std::size_t unseen = 0;
    for (const PassChange& change : compared.changes) {
        // The times of whole runs have their stalls in them.
        const bool has_all = change.saw_all_steps || change.pacing.value_or(Pacing::steps) != Pacing::steps;
        if (change.verdict == Verdict::slower || !compared.comparison.paired || has_all) continue;
        if (change.rarest_stall) {
            rarest = std::min(rarest.value_or(*change.rarest_stall), *change.rarest_stall);
        }
        unseen += change.rarest_stall ? 0 : 1;
    }
    std::vector<std::string> sentences;
    if (rarest) {
        sentences.push_back(fmt::format(
            "A stall in under one execution of {:.0f} may have been missed; a larger --budget looks longer.",
            *rarest));
    }
    if (unseen > 0) {
        sentences.push_back(fmt::format("Stalls were not looked for in {}.", counted(unseen, "pass")));
    }
    if (const std::size_t unchecked = compared.comparison.unchecked.size();
        compared.comparison.base.kind == SideKind::command) {
        if (unchecked > 0) sentences.emplace_back("What the commands compute went unchecked.");
    } else if (unchecked > 0) {
        sentences.push_back(fmt::format(
            "The results of {} went unchecked: {}.", counted(unchecked, "case"),
            compared.comparison.paired ? "the sides give no checksum" : "saved times have no checksum"));
    }
    if (!sentences.empty()) blocks.emplace_back(Paragraph{join(sentences, " ")});
}

}  // namespace

std::string change_with_verdict(const PassChange& change) {
    return with_interval(change.size()) + " " + name_of(change.verdict);
}

std::vector<ChangesOfCase> changes_by_weight(const CompareResult& compared) {
    const auto weight_of = [](const PassChange& change) {
        constexpr std::array ranks{3, 2, 0, 1};
        return std::pair(ranks.at(static_cast<std::size_t>(change.verdict)),
                         change.verdict == Verdict::same ? 0 : std::abs(std::log(change.ratio)));
    };
    std::vector<ChangesOfCase> cases = changes_by_case(compared);
    std::ranges::stable_sort(cases, std::greater(), [&](const ChangesOfCase& one) {
        return weight_of(*std::ranges::max_element(one.changes, {}, weight_of));
    });
    return cases;
}

void add_changes(const CompareResult& compared, const BisectReport* bisect, Medium medium, Blocks& blocks,
                 Blocks& notes) {
    const ComparisonReport& comparison = compared.comparison;
    // A command has one change, which its own section gives.
    if (!compared.changes.empty() && (bisect != nullptr || !compared.changes.front().pacing)) {
        add_table_of_changes(compared, bisect != nullptr, medium, blocks);
    }
    if (const auto& network = comparison.network) {
        blocks.emplace_back(
            Paragraph{"With their repeats, the whole step changes by " + with_interval(*network) + "."});
    }
    if (bisect == nullptr || !bisect->case_) add_what_would_settle(compared, notes);
    add_what_was_not_seen(compared, notes);
    for (const auto& [side, ids] : Named<std::vector<std::string>>{{"base", comparison.only_in_base},
                                                                   {"new", comparison.only_in_new}}) {
        if (!ids.empty()) {
            blocks.emplace_back(Callout{"NOTE", Tone::warning, "",
                                        fmt::format("only the {} side has {}", side, listed(ids))});
        }
    }
}

}  // namespace backlash::reports
