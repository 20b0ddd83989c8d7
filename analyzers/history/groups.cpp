#include "analyzers/history/groups.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

void add_commands(ChangeGroup& group, const HistoryReport& history) {
    const SeriesHistory& series = history.series[group.surest.series];
    const HistoryChange& change = history.change_of(group.surest);
    if (group.commit && is_hash(change.first) && (change.commits > 1 || !series.paired)) {
        group.to_prove = "backlash bisect " + short_id(change.first) + "~ " +
                         shell_line({short_id(change.last), series.case_});
        if (series.metric != Metric::time) *group.to_prove += " --duration " + series.duration.value_or("1m");
    }
    group.to_accept = shell_line({"backlash", "history", "accept",
                                  short_id(group.commit.value_or(history.commits.back().id))}) +
                      (group.commit ? "" : " --creep");
}

}  // namespace

std::vector<ChangeGroup> groups_in(const HistoryReport& history) {
    std::map<std::tuple<Standing, std::string, std::optional<std::string>>, ChangeGroup> by_commit;
    for (std::size_t i = 0; i < history.series.size(); ++i) {
        const SeriesHistory& series = history.series[i];
        for (std::size_t j = 0; j < series.changes.size(); ++j) {
            const HistoryChange& change = series.changes[j];
            const auto commit =
                change.shape == ChangeShape::step ? std::optional(change.commit) : std::nullopt;
            ChangeGroup& group =
                by_commit
                    .try_emplace({change.status, series.machine, commit},
                                 ChangeGroup{change.status, change.shape, series.machine, commit})
                    .first->second;
            group.members.push_back({i, j, std::abs(series.lost_ms(change))});
            group.lost_ms += group.members.back().lost_ms;
        }
    }
    std::vector<ChangeGroup> groups;
    for (auto& [key, group] : by_commit) {
        std::ranges::stable_sort(group.members, std::greater(), &GroupMember::lost_ms);
        group.surest = std::ranges::min(
            group.members, {}, [&](const GroupMember& member) { return history.change_of(member).commits; });
        if (group.status == Standing::open) add_commands(group, history);
        groups.push_back(std::move(group));
    }
    std::ranges::stable_sort(
        groups, {}, [](const ChangeGroup& group) { return std::pair(group.status, -group.lost_ms); });
    return groups;
}

}  // namespace backlash::analyzers
