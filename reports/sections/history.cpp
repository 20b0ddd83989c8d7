#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "reports/charts/charts.hpp"
#include "reports/sections/sections.hpp"

namespace backlash::reports {
namespace {

constexpr std::size_t most_in_a_group = 8;
constexpr std::size_t most_groups_of_a_kind = 20;

struct Member {
    const SeriesHistory* series;
    const HistoryChange* change;

    double lost_ms() const { return std::abs(series->ms * (1 - 1 / change->ratio)); }
};

/// The steps at one commit, or all the creep, that stand alike.
struct ChangeGroup {
    std::vector<Member> members;
    double lost_ms = 0;
};

std::vector<ChangeGroup> groups_that_are(Standing standing, const HistoryReport& history) {
    std::map<std::tuple<std::string, ChangeShape, std::string>, ChangeGroup> by_commit;
    for (const SeriesHistory& series : history.series) {
        for (const HistoryChange& change : series.changes) {
            if (change.status != standing) continue;
            ChangeGroup& group = by_commit[{series.machine, change.shape,
                                            change.shape == ChangeShape::step ? change.commit : ""}];
            group.lost_ms += group.members.emplace_back(Member{&series, &change}).lost_ms();
        }
    }
    std::vector<ChangeGroup> groups;
    groups.reserve(by_commit.size());
    for (auto& [key, group] : by_commit) {
        std::ranges::stable_sort(group.members, std::greater(), &Member::lost_ms);
        groups.push_back(std::move(group));
    }
    std::ranges::stable_sort(groups, std::greater(), &ChangeGroup::lost_ms);
    return groups;
}

std::string member_in_words(const Member& member) {
    const HistoryChange& change = *member.change;
    std::string text = fmt::format("{} {}: {}", member.series->case_, member.series->pass,
                                   change_in_words({change.ratio, change.low, change.high}));
    if (change.shape == ChangeShape::creep) text += " " + place_in_words(change);
    if (change.impl_before) text += fmt::format("; from {} to {}", *change.impl_before, *change.impl_after);
    if (change.fixed_by) text += "; fixed by " + short_id(*change.fixed_by);
    return text;
}

Callout group_callout(const ChangeGroup& group, const char* label, Tone tone, const HistoryReport& history) {
    const Member& surest = *std::ranges::min_element(
        group.members, {}, [](const Member& member) { return member.change->commits; });
    const HistoryChange& change = *surest.change;
    const bool is_step = change.shape == ChangeShape::step;
    const std::string passes = counted(group.members.size(), "pass");
    Callout callout{
        label, tone,
        is_step ? commit_title(*std::ranges::find(history.commits, change.commit, &Commit::id)) : "",
        is_step ? passes + " changed " + place_in_words(change)
                : passes + " crept, which no single commit explains"};
    if (history.machines.size() > 1) callout.text += ", on " + surest.series->machine;
    for (const Member& member : group.members) {
        if (callout.facts.size() == most_in_a_group) {
            callout.facts.push_back({"", fmt::format("and {} more", group.members.size() - most_in_a_group)});
            break;
        }
        callout.facts.push_back({callout.facts.empty() ? "moved" : "", member_in_words(member)});
    }
    if (change.note) callout.facts.push_back({"because", *change.note});
    if (change.status != Standing::open) return callout;
    if (is_step && is_hash(change.first) && (change.commits > 1 || !surest.series->paired)) {
        callout.facts.push_back({"to prove",
                                 fmt::format("backlash bisect {}~ {} {}", short_id(change.first),
                                             short_id(change.last), shell_word(surest.series->case_)),
                                 Style::command});
    }
    const std::string& commit = is_step ? change.commit : history.commits.back().id;
    callout.facts.push_back(
        {"if meant",
         fmt::format("backlash history accept {}{}", shell_word(short_id(commit)), is_step ? "" : " --creep"),
         Style::command});
    return callout;
}

void add_widenings(const Report& report, std::vector<Block>& blocks) {
    Callout callout{"GAP", Tone::warning, "", "backward has lost ground against forward"};
    std::size_t count = 0;
    for (const Finding& finding : report.findings) {
        if (finding.kind != FindingKind::gap || ++count > most_in_a_group) continue;
        callout.facts.push_back({count == 1 ? "widened" : "", *finding.case_ + ": " + finding.summary});
    }
    if (count > most_in_a_group) {
        callout.facts.push_back({"", fmt::format("and {} more", count - most_in_a_group)});
    }
    if (count > 0) blocks.emplace_back(callout);
}

Row row_of_history(const SeriesHistory& series) {
    Row row{
        {series.pass + (series.paired ? ", paired" : ""), std::to_string(series.commits), figure(series.ms)},
        Tone::quiet,
        series.track};
    std::vector<std::string> changes;
    for (const HistoryChange& change : series.changes) {
        changes.push_back(fmt::format("{} {}{}", change_text(change.ratio),
                                      change.shape == ChangeShape::creep ? "creep, " : "",
                                      name_of(change.status)));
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
    Table table{"case", {{"pass"}, {"commits", true}, {"last ms", true}, {"changes"}}};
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

void add_history_changes(const Report& report, std::vector<Block>& blocks) {
    if (!report.history) return;
    const auto add = [&](Standing standing, const char* label, Tone tone) {
        const std::vector<ChangeGroup> groups = groups_that_are(standing, *report.history);
        for (std::size_t i = 0; i < std::min(groups.size(), most_groups_of_a_kind); ++i) {
            blocks.emplace_back(group_callout(groups[i], label, tone, *report.history));
        }
        if (groups.size() > most_groups_of_a_kind) {
            blocks.emplace_back(
                Paragraph{fmt::format("--format json has {} more.", groups.size() - most_groups_of_a_kind)});
        }
    };
    add(Standing::open, "SLOWER", Tone::bad);
    add_widenings(report, blocks);
    add(Standing::fixed, "FIXED", Tone::plain);
    add(Standing::accepted, "ACCEPTED", Tone::quiet);
    add(Standing::improvement, "FASTER", Tone::plain);
}

void add_history_tables(const Report& report, std::vector<Block>& blocks) {
    if (!report.history) return;
    for (const std::string& machine : report.history->machines) {
        blocks.emplace_back(Heading{"On " + machine});
        blocks.emplace_back(table_of_histories(*report.history, machine));
    }
}

}  // namespace backlash::reports
