#pragma once

// The lines of a record. They hold what was measured and no verdict, so that every verdict can be worked out
// again. docs/formats.md is the reference.

#include <cstddef>
#include <variant>

#include "base/names.hpp"
#include "base/text.hpp"
#include "cases/planned_case.hpp"
#include "records/samples/history.hpp"
#include "records/samples/logged.hpp"
#include "records/samples/machine.hpp"
#include "records/samples/paired_jobs.hpp"
#include "records/samples/paired_soak.hpp"
#include "records/samples/profile.hpp"
#include "records/samples/protocol.hpp"
#include "records/samples/soak.hpp"
#include "records/samples/tuning.hpp"
#include "records/samples/turns.hpp"
#include "records/samples/watched.hpp"

namespace backlash::inline records {

inline constexpr int format_version = 1;

struct Header {
    static constexpr const char* tag = "backlash_record";
    int format = format_version;
    std::string command;
    std::string version;
    std::string started;
    BACKLASH_FIELDS(format, command, version, started)
};

struct Context {
    static constexpr const char* tag = "context";
    Machine machine;
    Hello worker;
    int threads = 0;
    std::vector<int> pinned_to;          // empty where backlash did not pin
    std::vector<std::string> arguments;  // the flags that a command needs to run in this setting again
    Named<std::string> variables;        // the same of the environment: those that choose oneDNN's kernels
    BACKLASH_FIELDS(machine, worker, threads, pinned_to, arguments, variables)

    /// Each with a space after it.
    std::string variables_to_paste() const {
        std::string text;
        for (const auto& [name, value] : variables) text += shell_word(name) + "=" + shell_word(value) + " ";
        return text;
    }
};

struct RunPlan {
    static constexpr const char* tag = "run";
    std::vector<PlannedCase> cases;
    double gap = 3;
    bool remedies = true;
    BACKLASH_FIELDS(cases, gap, remedies)
};

struct Measurement {
    static constexpr const char* tag = "measurement";
    std::size_t index = 0;  // into the plan's cases
    Samples own;
    std::optional<Samples> twin;
    std::optional<std::string> no_twin;  // why a broadcast has none
    Named<double> first_ms;
    std::optional<double> waiting;  // the share of the time in which a thread was ready and had no CPU
    Named<ProbeReading> probes;
    BACKLASH_FIELDS(index, own, twin, no_twin, first_ms, waiting, probes)
};

/// A case that was skipped, or that failed. In a soak, the failure that ended it.
struct Omission {
    static constexpr const char* tag = "omission";
    std::size_t index = 0;
    std::optional<std::string> skipped;
    std::optional<std::string> error;
    BACKLASH_FIELDS(index, skipped, error)
};

/// A difference from the case as it was asked for.
struct Change {
    Named<std::string> options;
    std::optional<int> threads;
    std::string summary;
    BACKLASH_FIELDS(options, threads, summary)
    bool operator==(const Change&) const = default;
};

enum class Purpose {
    screen,     // might this change help?
    confirm,    // the best of those again, in fresh processes, since the best of many flatters
    reproduce,  // is forward as slow on the implementation of the slow pass?
    sweep
};
constexpr auto spellings(Purpose) {
    return std::array{"screen", "confirm", "reproduce", "sweep"};
}

/// A case with a change, timed in alternation with the case as it is.
struct Trial {
    static constexpr const char* tag = "trial";
    std::size_t index = 0;
    Purpose purpose = Purpose::screen;
    Change change;
    std::optional<std::string> dropped;  // why it was not timed
    /// It was dropped by a crash or for lack of memory, and says nothing about the change.
    bool failed = false;
    Samples base;
    Samples changed;
    /// Between the results, relative to their size; absent if they are not comparable.
    std::optional<double> difference;
    std::optional<double> waiting;
    BACKLASH_FIELDS(index, purpose, change, dropped, failed, base, changed, difference, waiting)
};

/// An implementation that oneDNN passed over, and the reason that it gave.
struct Rejection {
    std::string pass;
    std::string impl;
    std::string reason;
    BACKLASH_FIELDS(pass, impl, reason)
};

/// Closes the experiments on a case. Without it, they were left out or cut short.
struct Investigation {
    static constexpr const char* tag = "investigation";
    std::size_t index = 0;
    std::vector<Rejection> rejections;
    Named<TeamProfile> profiles;  // of the slow passes
    BACKLASH_FIELDS(index, rejections, profiles)
};

/// What `doctor` measures.
struct Checkup {
    static constexpr const char* tag = "checkup";
    ProbeReading probe;
    Turns fixed_work;  // the same kernel again and again
    std::optional<double> waiting;
    Named<Turns> denormals;  // an optimiser update on `normal` and on `denormal` state
    BACKLASH_FIELDS(probe, fixed_work, waiting, denormals)
};

enum class SideKind {
    onednn,  // a library, in the built-in worker
    worker,  // the user's own
    gbench,  // a Google Benchmark program
    saved,   // a file of results
    command  // any, as the user would run it
};
constexpr auto spellings(SideKind) {
    return std::array{"onednn", "worker", "gbench", "saved", "command"};
}

/// One of the two things that `compare` compares.
struct SideInfo {
    std::string label;  // as typed
    SideKind kind = SideKind::onednn;
    std::optional<std::string> commit;
    Named<std::string> environment;
    std::optional<Hello> worker;
    std::optional<std::string> build;            // the fingerprint of a program's file
    std::optional<std::string> draft;            // that of a work tree with changes
    std::optional<std::string> build_variables;  // that of CXXFLAGS and the like, where any were set
    std::optional<bool> has_python;              // a library's prefix is also an environment
    std::optional<std::string> openmp_build;     // the fingerprint of its OpenMP runtimes' files
    BACKLASH_FIELDS(label, kind, commit, environment, worker, build, draft, build_variables, has_python,
                    openmp_build)
};

struct ComparePlan {
    static constexpr const char* tag = "compare";
    SideInfo base;
    SideInfo new_;
    std::vector<PlannedCase> cases;
    std::size_t passes = 0;  // in the whole table, which share the chance of a false alarm
    double threshold = 0.02;
    std::vector<std::string> only_in_base;
    std::vector<std::string> only_in_new;
    bool of_logs = false;                       // a side's samples all come from one run of one process
    std::vector<std::string> changed_settings;  // the keys in which the new side's backlash.toml differs
    bool has_long_pairs = false;
    bool has_profiles = false;
    std::optional<double> duration_ms;  // of each case's paired soak
    BACKLASH_FIELDS(base, new_, cases, passes, threshold, only_in_base, only_in_new, of_logs,
                    changed_settings, has_long_pairs, has_profiles, duration_ms)
};

/// What one process of a pair did.
struct SideRun {
    Samples side;
    Named<double> first_ms;
    Named<ProbeReading> probes;
    std::vector<Part> parts;    // of a model's step
    Named<MemoryTrack> memory;  // of the passes that had a long pair
    std::optional<JobRun> job;
    BACKLASH_FIELDS(side, first_ms, probes, parts, memory, job)
};

/// Two fresh processes, one from each side, that took turns. For saved results, all the samples of a case.
struct Pair {
    static constexpr const char* tag = "pair";
    std::size_t index = 0;
    SideRun base;
    SideRun new_;
    std::optional<double> difference;  // between their results, where those were compared
    double seconds = 0;
    std::optional<Pacing> pacing;
    Named<PairedProfile> profiles;  // by the pass
    std::optional<double> waiting;  // the share of its turns for which a thread waited for a CPU
    BACKLASH_FIELDS(index, base, new_, difference, seconds, pacing, profiles, waiting)
};

/// What can be made equal on both sides, to see whether a change goes away.
enum class Leveller { implementation, one_thread, kept_heap };
constexpr auto spellings(Leveller) {
    return std::array{"implementation", "one_thread", "kept_heap"};
}

/// Further pairs of a pass that is slower, with one thing made equal.
struct ChangeTrial {
    static constexpr const char* tag = "change_trial";
    std::size_t index = 0;
    std::string pass;
    Leveller what = Leveller::implementation;
    std::vector<double> ratios;  // new time over base time, for each pair
    BACKLASH_FIELDS(index, pass, what, ratios)
};

/// It follows the `ComparePlan` of its ends.
struct BisectPlan {
    static constexpr const char* tag = "bisect";
    Commit good;
    std::vector<Commit> commits;                   // after the good one, parents first, up to the bad one
    std::vector<std::vector<std::string>> passes;  // of each case
    double budget_ms = 0;
    std::string key;  // the same for a command that may go on from this record
    BACKLASH_FIELDS(good, commits, passes, budget_ms, key)
};

enum class BisectStage { ends, search, confirmation };

constexpr auto spellings(BisectStage) {
    return std::array{"ends", "search", "confirmation"};
}

/// One pair or one soak of two commits, or why there can be none.
struct BisectSample {
    static constexpr const char* tag = "bisect_sample";
    BisectStage stage = BisectStage::ends;
    std::string base;
    std::string commit;
    std::size_t index = 0;
    std::optional<Pair> pair;
    std::optional<std::string> skipped;
    std::optional<std::string> failure;
    std::optional<WholeSoak> soak;
    BACKLASH_FIELDS(stage, base, commit, index, pair, skipped, failure, soak)
};

/// One of the parts that a command's work was split into. The lines up to the next are of one process.
struct Shard {
    static constexpr const char* tag = "shard";
    static constexpr std::size_t most = 1000;  // Slurm's usual limit for an array
    std::size_t number = 1;
    std::size_t count = 1;
    std::string host;
    std::optional<std::string> settings;  // a fingerprint of those that no plan holds
    BACKLASH_FIELDS(number, count, host, settings)

    /// Neighbours in a suite cost about the same, so they are dealt out in turn.
    static std::size_t number_for(std::size_t index, std::size_t shards) { return index % shards + 1; }
    bool holds(std::size_t index) const { return number_for(index, count) == number; }
};

/// A case that needs no more work.
struct CaseEnd {
    static constexpr const char* tag = "case_end";
    std::size_t index = 0;
    BACKLASH_FIELDS(index)
};

/// Marks a record that was merged from shards.
struct Merger {
    static constexpr const char* tag = "merger";
    std::size_t count = 1;
    std::vector<std::size_t> missing;
    BACKLASH_FIELDS(count, missing)
};

/// The last line, unless the launcher was killed.
struct End {
    static constexpr const char* tag = "end";
    bool interrupted = false;
    double seconds = 0;
    BACKLASH_FIELDS(interrupted, seconds)
};

using Entry =
    std::variant<Header, Context, Limits, RunPlan, Measurement, Omission, Trial, Investigation, Checkup,
                 ComparePlan, Pair, ChangeTrial, PairedSoakPlan, PairedStretch, PairedTrial, SoakPlan,
                 TrainingSample, SoakTrial, MemoryTrial, Evaluation, ExplainPlan, Source, Trace, LoggedCase,
                 LoggedSeries, WatchPlan, ProcessSample, Runtimes, ProgressSoFar, BlockCensus, LiveTrial,
                 JobEnding, TunePlan, JobRemedy, RemedyPair, RemedyChoice, ProfilePlan, ProfileNames,
                 ProfileStretch, JobLayer, ProfileEnding, BisectPlan, BisectSample, HistoryPlan,
                 HistorySeries, Shard, CaseEnd, Merger, End>;

}  // namespace backlash::inline records
