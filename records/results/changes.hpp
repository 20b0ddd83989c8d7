#pragma once

// The parts of a report that are about two sides, and about the commits between them.

#include "records/results/cases.hpp"
#include "records/results/drift.hpp"
#include "records/results/place.hpp"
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
    std::size_t long_pairs = 0;
    std::vector<double> pair_ratios;
    bool may_leak = false;  // one long pair says so, and another is due
    bool has_parts = false;
    std::optional<Pacing> pacing;  // of a command
    bool saw_all_steps = false;    // its jobs ended by themselves
    bool kept_heap = false;        // in some pair, malloc gave nothing back while they were timed
    // For a part of a model's step, and the last two wherever they differ.
    std::optional<Phase> phase;
    std::optional<std::string> layer;
    std::optional<double> share;  // of the step's change, where it has one
    std::optional<std::string> base_impl;
    std::optional<std::string> new_impl;
    BACKLASH_FIELDS(case_, pass, ratio, low, high, verdict, base_ms, new_ms, samples, seconds_to_settle,
                    threshold, stalls, rarest_stall, pacing, phase, layer, share, base_impl, new_impl)

    Ratio size() const { return {ratio, low, high}; }
    double lost_ms() const { return base_ms * (ratio - 1); }
    bool differs() const { return verdict == Verdict::slower || verdict == Verdict::faster; }
};

/// By how much one function's time in a step has changed, without what it took over from others.
struct FunctionChange {
    std::string function;
    std::optional<std::string> file;
    std::optional<int> line;
    std::optional<Phase> phase;
    double base_ms = 0;
    double change_ms = 0;
    double low = 0;
    double high = 0;
    bool waits = false;
    bool runs_model = false;  // the time is that of the layers which it calls
    BACKLASH_FIELDS(function, file, line, phase, base_ms, change_ms, low, high, waits)

    Place place(double share) const {
        return {.phase = phase, .share = share, .function = function, .file = file, .line = line};
    }
};

/// What the profiles of a pass show.
struct CodeChange {
    std::string case_;
    std::string pass;
    std::vector<FunctionChange> functions;  // that have surely changed, the largest change first
    std::vector<FoldedStack> stacks;        // of the new side
    BACKLASH_FIELDS(case_, pass, functions)
};

/// In the order of `Verdict`.
enum class MemoryVerdict { more, less, same, unresolved };
constexpr auto spellings(MemoryVerdict) {
    return std::array{"more", "less", "same", "unresolved"};
}

struct SideMemory {
    double bytes_per_step = 0;  // late in the run
    double low = 0;
    double high = 0;
    std::optional<double> peak_bytes;
    Growth growth = Growth::flat;
    BACKLASH_FIELDS(bytes_per_step, low, high, peak_bytes, growth)

    /// What it goes on keeping.
    double leak() const { return growth == Growth::growing ? bytes_per_step : 0; }
};

/// How the sides differ in the memory that each step, or each execution of a pass, keeps.
struct MemoryChange {
    std::string case_;
    std::string pass;
    MemoryVerdict verdict = MemoryVerdict::unresolved;
    SideMemory base;
    SideMemory new_;
    double steps = 0;
    std::string amount;  // the signal that it goes by
    BACKLASH_FIELDS(case_, pass, verdict, base, new_, steps, amount)
};

struct SoakedSideReport {
    Named<Shift> signals;
    std::vector<ExperimentReport> experiments;
    Named<Track> tracks;  // by the second
    BACKLASH_FIELDS(signals, experiments)
};

struct PairedSoakReport {
    std::string case_;
    double seconds = 0;
    std::int64_t steps = 0;  // of each side
    bool is_whole = true;    // it ran for all of the duration
    SoakedSideReport base;
    SoakedSideReport new_;
    Track ratio;  // of the step, new over base, by the second
    Track fit;
    BACKLASH_FIELDS(case_, seconds, steps, is_whole, base, new_)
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
    std::optional<double> duration_ms;
    std::optional<double> contention;  // the share of the time that threads waited, where that is much
    BACKLASH_FIELDS(base, new_, threshold, paired, only_in_base, only_in_new, network, unchecked, duration_ms,
                    contention)
};

struct CompareResult {
    std::vector<CaseReport> cases;
    std::vector<PassChange> changes;  // of each case's passes in turn
    ComparisonReport comparison;
    bool has_one_threshold = true;
    // The JSON has these two among the changes.
    std::vector<PassChange> drifts;  // the late ratio over the early one
    std::vector<PassChange> parts;   // the phases and layers of models, which explain a step and gate nothing
    std::vector<MemoryChange> memory_changes;
    std::vector<PairedSoakReport> soaks;
    std::vector<CodeChange> code_changes;
    BACKLASH_FIELDS(cases, changes, memory_changes, code_changes, soaks, comparison)
};

/// That of a case, or null.
template <class Row>
const Row* row_of_case(const std::vector<Row>& rows, const std::string& id) {
    const auto found = std::ranges::find(rows, id, &Row::case_);
    return found != rows.end() ? &*found : nullptr;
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
    std::optional<std::string> reason;     // why it was skipped
    std::optional<double> bytes_per_step;  // that it keeps more, where memory is followed
    std::optional<double> soak_seconds;    // of each of its pairs
    BACKLASH_FIELDS(stage, commit, subject, base, verdict, ratio, low, high, pairs, reason, bytes_per_step,
                    soak_seconds)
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
    Metric metric = Metric::time;
    BACKLASH_FIELDS(answer, good, bad, commits, case_, pass, metric, share, suspects, steps)
};

/// The search for one thing that differs between the ends.
struct BisectSearch {
    BisectReport bisect;
    std::optional<std::string> culprit;
    std::optional<double> whole;      // the ratio between the ends, or the bytes that a step keeps more
    std::size_t parts = 0;            // that the search split it into
    std::vector<Commit> unconfirmed;  // where the search led, if a clean build did not agree
    BACKLASH_FIELDS(culprit, bisect)
};

struct BisectResult : BisectSearch {
    CompareResult ends;
    std::vector<CodeChange> culprits_code;
    std::vector<BisectSearch> also;  // where more than one of time, memory and drift differs
    BACKLASH_FIELDS(culprit, bisect, culprits_code, also)

    std::vector<const BisectSearch*> searches() const {
        std::vector<const BisectSearch*> all{this};
        for (const BisectSearch& other : also) all.push_back(&other);
        return all;
    }
};

}  // namespace backlash::inline records
