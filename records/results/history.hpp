#pragma once

// The parts of a report that are about many commits.

#include <array>
#include <optional>

#include "base/series.hpp"
#include "records/samples/commit.hpp"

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
    double low = 0;
    double high = 0;
    std::optional<std::string> fixed_by;
    std::optional<std::string> note;  // of its acceptance
    std::optional<std::string> impl_before;
    std::optional<std::string> impl_after;
    BACKLASH_FIELDS(shape, status, commit, first, last, commits, ratio, low, high, fixed_by, note,
                    impl_before, impl_after)
};

struct SeriesHistory {
    std::string machine;
    std::string case_;
    std::string pass;
    bool paired = false;
    std::size_t commits = 0;
    double ms = 0;  // at the last of them
    std::vector<HistoryChange> changes;
    Track track;  // milliseconds by the place of the commit
    BACKLASH_FIELDS(machine, case_, pass, paired, commits, ms, changes)
};

struct HistoryReport {
    std::vector<Commit> commits;
    std::vector<std::string> machines;
    std::vector<SeriesHistory> series;
    BACKLASH_FIELDS(commits, machines, series)
};

enum class BisectStage { ends, search, confirmation };

constexpr auto spellings(BisectStage) {
    return std::array{"ends", "search", "confirmation"};
}

enum class Placing { good, bad, between, undecided, skipped, confirmed, not_confirmed };

constexpr auto spellings(Placing) {
    return std::array{"good", "bad", "between", "undecided", "skipped", "confirmed", "not_confirmed"};
}

struct BisectStep {
    BisectStage stage = BisectStage::search;
    std::string commit;
    std::string subject;
    std::string base;
    Placing verdict = Placing::undecided;
    std::optional<double> ratio;
    std::optional<double> low;
    std::optional<double> high;
    std::size_t pairs = 0;
    std::optional<std::string> reason;  // why it was skipped
    BACKLASH_FIELDS(stage, commit, subject, base, verdict, ratio, low, high, pairs, reason)
};

enum class BisectAnswer { culprit, no_regression, spread, one_of, unresolved, unconfirmed, cut_short };

constexpr auto spellings(BisectAnswer) {
    return std::array{"culprit",    "no_regression", "spread",   "one_of",
                      "unresolved", "unconfirmed",   "cut_short"};
}

struct BisectReport {
    BisectAnswer answer = BisectAnswer::cut_short;
    std::string good;
    std::string bad;
    std::size_t commits = 0;
    std::optional<std::string> case_;
    std::optional<std::string> pass;
    std::optional<double> share;   // of the change between the ends that was confirmed in the suspects
    std::vector<Commit> suspects;  // oldest first
    std::vector<BisectStep> steps;
    BACKLASH_FIELDS(answer, good, bad, commits, case_, pass, share, suspects, steps)
};

}  // namespace backlash::inline records
