#pragma once

// The parts of a report that are about two sides, and about the commits between them.

#include "records/results/cases.hpp"
#include "records/samples/entries.hpp"

namespace backlash::inline records {

enum class Verdict { slower, faster, same, unresolved };
constexpr auto spellings(Verdict) {
    return std::array{"slower", "faster", "same", "unresolved"};
}

/// Time that one side loses in slow executions, and the other does not.
struct Stalls {
    double ratio = 1;  // their part of the change; under 1 if they are the base's
    bool sure = false;
    // Where single ones stand out.
    std::optional<double> ms;
    std::optional<double> one_in;  // executions
    BACKLASH_FIELDS(ratio, sure, ms, one_in)
};

/// How one pass differs between the sides of a comparison.
struct PassChange {
    std::string case_;
    std::string pass;
    double ratio = 1;  // new time over base time
    std::optional<double> low;
    std::optional<double> high;
    Verdict verdict = Verdict::unresolved;
    double base_ms = 0;
    double new_ms = 0;
    std::size_t samples = 0;  // pairs of processes, or the fewer of the saved samples
    std::optional<double> seconds_to_settle;
    double threshold = 0;
    std::optional<Stalls> stalls;  // which the ratio includes
    /// A stall in fewer than one of so many executions may have been missed.
    std::optional<double> rarest_stall;
    std::vector<double> pair_ratios;
    BACKLASH_FIELDS(case_, pass, ratio, low, high, verdict, base_ms, new_ms, samples, seconds_to_settle,
                    threshold, stalls, rarest_stall)

    Ratio size() const { return {ratio, low, high}; }
};

struct ComparisonReport {
    SideInfo base;
    SideInfo new_;
    double threshold = 0;
    bool paired = true;
    std::vector<std::string> only_in_base;
    std::vector<std::string> only_in_new;
    std::optional<Ratio> network;        // the whole step, where the cases have repeat counts
    std::vector<std::string> unchecked;  // the cases whose results were not compared
    BACKLASH_FIELDS(base, new_, threshold, paired, only_in_base, only_in_new, network, unchecked)
};

struct CompareResult {
    std::vector<CaseReport> cases;
    std::vector<PassChange> changes;  // of each case's passes in turn
    ComparisonReport comparison;
    bool has_one_threshold = true;
    BACKLASH_FIELDS(cases, changes, comparison)
};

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

struct BisectResult {
    CompareResult ends;
    BisectReport bisect;
    std::optional<std::string> culprit;
    std::optional<double> whole_ratio;  // of the pass that was followed
    std::size_t parts = 0;              // that the search split it into
    std::vector<Commit> unconfirmed;    // where the search led, if a clean build did not agree
    BACKLASH_FIELDS(culprit, bisect)
};

}  // namespace backlash::inline records
