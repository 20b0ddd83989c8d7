#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "reports/charts/charts.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {
namespace {

constexpr std::size_t most_in_a_group = 8;
constexpr std::size_t most_groups_of_a_kind = 20;

std::string member_in_words(const GroupMember& member, const HistoryReport& history) {
    const SeriesHistory& series = history.series[member.series];
    const HistoryChange& change = history.change_of(member);
    std::string text =
        fmt::format("{} {}: {}", series.case_, series.pass, change_in_words(series.metric, change));
    if (change.shape == ChangeShape::creep) text += " " + place_in_words(change);
    if (change.impl_before) text += fmt::format("; from {} to {}", *change.impl_before, *change.impl_after);
    if (change.fixed_by) text += "; fixed by " + short_id(*change.fixed_by);
    return text;
}

Callout group_callout(const ChangeGroup& group, const char* label, Tone tone, const HistoryReport& history) {
    const HistoryChange& change = history.change_of(group.surest);
    const bool is_step = change.shape == ChangeShape::step;
    const auto metric_of = [&](const GroupMember& member) { return history.series[member.series].metric; };
    const bool has_times =
        std::ranges::count(group.members, Metric::time, metric_of) == std::ssize(group.members);
    const std::string passes =
        has_times ? counted(group.members.size(), "pass") : fmt::format("{} series", group.members.size());
    if (const Metric first = metric_of(group.members.front()); first != Metric::time) {
        if (group.status == Standing::open) label = first == Metric::drift ? "DRIFT" : "MEMORY";
        if (group.status == Standing::improvement) label = "BETTER";
    }
    Callout callout{
        label, tone,
        is_step ? commit_title(*std::ranges::find(history.commits, change.commit, &Commit::id)) : "",
        is_step ? passes + " changed " + place_in_words(change)
                : passes + " crept, which no single commit explains"};
    if (history.machines.size() > 1) callout.text += ", on " + group.machine;
    for (const GroupMember& member : group.members) {
        if (callout.facts.size() == most_in_a_group) {
            callout.facts.push_back({"", fmt::format("and {} more", group.members.size() - most_in_a_group)});
            break;
        }
        callout.facts.push_back({callout.facts.empty() ? "moved" : "", member_in_words(member, history)});
    }
    if (change.note) callout.facts.push_back({"because", *change.note});
    if (group.to_prove) callout.facts.push_back({"to prove", *group.to_prove, Style::command});
    if (group.to_accept) callout.facts.push_back({"if meant", *group.to_accept, Style::command});
    return callout;
}

void add_widenings(const Report& report, Blocks& blocks) {
    Callout callout{"GAP", Tone::warning, "", "backward has lost ground against forward"};
    std::size_t count = 0;
    for (const Finding& finding : report.findings) {
        if (finding.kind != FindingKind::gap || ++count > most_in_a_group) continue;
        callout.facts.push_back(
            {count == 1 ? "widened" : "", *finding.case_ + ": " + in_words(finding.summary)});
    }
    if (count > most_in_a_group) {
        callout.facts.push_back({"", fmt::format("and {} more", count - most_in_a_group)});
    }
    if (count > 0) blocks.emplace_back(callout);
}

std::string value_in_words(Metric metric, double value) {
    if (metric == Metric::time) return figure(value);
    if (metric == Metric::drift) return change_text(value);
    if (metric == Metric::peak) return byte_size(value);
    return std::round(value) > 1 ? byte_size(value) + " a step" : "nothing";
}

Row row_of_history(const SeriesHistory& series) {
    Row row{
        {series.pass + (series.duration ? " in " + *series.duration : "") + (series.paired ? ", paired" : ""),
         std::to_string(series.commits), value_in_words(series.metric, series.value)},
        Tone::quiet,
        series.track};
    std::vector<std::string> changes;
    for (const HistoryChange& change : series.changes) {
        changes.push_back(change_with_standing(change));
        row.tone = change.status == Standing::open || row.tone == Tone::bad ? Tone::bad : Tone::plain;
    }
    row.cells.push_back(changes.empty() ? "none" : join(changes, "; "));
    return row;
}

Table table_of_histories(const HistoryReport& history, const std::string& machine) {
    Named<std::vector<const SeriesHistory*>> by_case;
    for (const SeriesHistory& series : history.series) {
        if (series.machine == machine) by_case[series.case_].push_back(&series);
    }
    const bool has_only_times = std::ranges::count(history.series, Metric::time, &SeriesHistory::metric) ==
                                std::ssize(history.series);
    Table table{"case",
                {{"pass"},
                 {"commits", true},
                 {has_only_times ? "last ms" : "last (times in ms)", true},
                 {"changes"}}};
    for (const auto& [id, passes] : by_case) {
        RowGroup& group = table.groups.emplace_back(RowGroup{id, {}, chart_of_history(passes, history)});
        for (const SeriesHistory* series : passes) group.rows.push_back(row_of_history(*series));
    }
    std::stable_partition(table.groups.begin(), table.groups.end(), [](const RowGroup& group) {
        return std::ranges::count(group.rows, Tone::bad, &Row::tone) > 0;
    });
    return table;
}

}  // namespace

std::string change_with_standing(const HistoryChange& change) {
    const std::string size = change.after ? "to " + byte_size(*change.after) : change_text(change.ratio);
    const bool is_creep = change.shape == ChangeShape::creep;
    return fmt::format("{} {} {}, {}", size, is_creep ? "creep from" : "at",
                       short_id(is_creep ? change.first : change.commit), name_of(change.status));
}

void add_history_changes(const HistoryReport& history, const Report& report, Blocks& blocks) {
    const auto add = [&](Standing standing, const char* label, Tone tone) {
        std::size_t count = 0;
        for (const ChangeGroup& group : history.groups) {
            if (group.status == standing && ++count <= most_groups_of_a_kind) {
                blocks.emplace_back(group_callout(group, label, tone, history));
            }
        }
        if (count > most_groups_of_a_kind) {
            blocks.emplace_back(
                Paragraph{fmt::format("--format json has {} more.", count - most_groups_of_a_kind)});
        }
    };
    add(Standing::open, "SLOWER", Tone::bad);
    add_widenings(report, blocks);
    add(Standing::fixed, "FIXED", Tone::plain);
    add(Standing::accepted, "ACCEPTED", Tone::quiet);
    add(Standing::improvement, "FASTER", Tone::plain);
}

void add_history_tables(const HistoryReport& history, Blocks& blocks) {
    for (const std::string& machine : history.machines) {
        blocks.emplace_back(Heading{"On " + machine});
        blocks.emplace_back(table_of_histories(history, machine));
    }
}

}  // namespace backlash::reports
