#pragma once

// The parts of a report that are about many commits.

#include <array>
#include <optional>

#include "base/series.hpp"
#include "records/results/ratio.hpp"
#include "records/samples/history.hpp"

namespace backlash::inline records {

enum class ChangeShape { step, creep };

constexpr auto spellings(ChangeShape) {
    return std::array{"step", "creep"};
}

enum class Standing { open, fixed, accepted, fix, improvement };

constexpr auto spellings(Standing) {
    return std::array{"open", "fixed", "accepted", "fix", "improvement"};
}

struct HistoryChange {
    ChangeShape shape = ChangeShape::step;
    Standing status = Standing::open;
    std::string commit;  // the likeliest for a step, and the last of a creep
    /// It came about within these.
    std::string first;
    std::string last;
    std::size_t commits = 1;
    double ratio = 1;
    std::optional<double> low;
    std::optional<double> high;
    std::optional<std::string> fixed_by;
    std::optional<std::string> note;  // of its acceptance
    std::optional<std::string> impl_before;
    std::optional<std::string> impl_after;
    std::optional<double> before;  // these two are for memory: the bytes that a step keeps
    std::optional<double> after;
    BACKLASH_FIELDS(shape, status, commit, first, last, commits, ratio, low, high, fixed_by, note,
                    impl_before, impl_after, before, after)

    Ratio size() const { return {ratio, low, high}; }
};

struct SeriesHistory {
    std::string machine;
    std::string case_;
    std::string pass;
    bool paired = false;
    std::size_t commits = 0;
    double value = 0;  // at the last of them; the JSON has a time as `ms`
    std::vector<HistoryChange> changes;
    Track track;  // by the place of the commit
    Metric metric = Metric::time;
    std::optional<std::string> duration;  // of the soaks that a drift is from
    BACKLASH_FIELDS(machine, case_, pass, metric, duration, paired, commits, changes)

    /// What a change costs each execution; 0 for what is no time.
    double lost_ms(const HistoryChange& change) const {
        return metric == Metric::time ? value * (1 - 1 / change.ratio) : 0;
    }
};

/// One change of one series, by their places in the report.
struct GroupMember {
    std::size_t series = 0;
    std::size_t change = 0;
    double lost_ms = 0;  // or gained
    BACKLASH_FIELDS(series, change, lost_ms)
};

/// The steps at one commit, or all the creep, that stand alike on one machine.
struct ChangeGroup {
    Standing status = Standing::open;
    ChangeShape shape = ChangeShape::step;
    std::string machine;
    std::optional<std::string> commit;
    double lost_ms = 0;
    std::vector<GroupMember> members;  // the largest first
    GroupMember surest;                // the one with the fewest commits to choose from
    std::optional<std::string> to_prove;
    std::optional<std::string> to_accept;
    BACKLASH_FIELDS(status, shape, machine, commit, lost_ms, members, to_prove, to_accept)
};

struct HistoryReport {
    std::vector<Commit> commits;
    std::vector<std::string> machines;
    std::vector<SeriesHistory> series;
    std::vector<ChangeGroup> groups;  // by status, and then the largest first
    BACKLASH_FIELDS(commits, machines, series, groups)

    const HistoryChange& change_of(const GroupMember& member) const {
        return series[member.series].changes[member.change];
    }
};

struct HistoryResult {
    HistoryReport history;
    BACKLASH_FIELDS(history)
};

}  // namespace backlash::inline records
