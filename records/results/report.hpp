#pragma once

// The outcome of analysing a record. Its fields are the keys of the JSON report.

#include "records/results/findings.hpp"
#include "records/results/job.hpp"
#include "records/results/drift.hpp"
#include "records/samples/entries.hpp"

namespace backlash::inline records {

/// A figure whose interval is absent where there were too few rounds for one.
struct Ratio {
    double ratio = 0;
    std::optional<double> low;
    std::optional<double> high;
    BACKLASH_FIELDS(ratio, low, high)
};

struct PassReport {
    double ms = 0;
    std::optional<double> low;
    std::optional<double> high;
    double min_ms = 0;
    std::string impl;
    std::optional<double> gflops;
    std::optional<std::string> layout;
    std::optional<double> roofline_share;
    std::optional<std::string> bound_by;
    std::optional<Ratio> to_forward;
    std::optional<Ratio> to_twin;
    std::optional<double> create_ms;
    std::optional<double> first_ms;
    std::optional<double> reorder_ms;
    std::vector<std::string> reorders;
    std::size_t rounds = 0;
    std::size_t warmup_rounds = 0;
    Named<double> counters;  // summed over the threads
    std::optional<ProbeReading> probe;
    std::optional<std::int64_t> executions;  // in a verbose log
    std::optional<double> total_ms;
    std::optional<double> flops_per_byte;
    BACKLASH_FIELDS(ms, low, high, min_ms, impl, gflops, layout, roofline_share, bound_by, to_forward,
                    to_twin, create_ms, first_ms, reorder_ms, reorders, rounds, warmup_rounds, counters,
                    probe, executions, total_ms, flops_per_byte)
};

struct SweepPoint {
    int threads = 0;
    std::int64_t mb = 0;
    Named<double> ms;
    Named<Ratio> throughput;  // samples a second, against the case as it was asked for
    std::optional<std::string> skipped;
    BACKLASH_FIELDS(threads, mb, ms, throughput, skipped)
};

struct CaseReport {
    std::string id;
    std::optional<std::string> name;
    std::int64_t repeats = 1;
    Named<PassReport> passes;
    std::optional<double> step_ms;  // the sum of the passes and their reorders
    std::optional<std::string> twin;
    std::vector<SweepPoint> sweep;
    std::optional<std::string> error;
    std::optional<std::string> skipped;
    std::optional<std::string> machine;  // where the work was split
    BACKLASH_FIELDS(id, name, repeats, passes, step_ms, twin, sweep, error, skipped, machine)
};

/// By their time in a log, or else that of one execution.
std::vector<const CaseReport*> longest_first(const std::vector<CaseReport>& cases);

/// Something that may be a finding, where the measurement could not tell.
struct Doubt {
    std::string case_;
    std::string pass;
    std::string summary;
    BACKLASH_FIELDS(case_, pass, summary)
};

enum class Verdict { slower, faster, same, unresolved };
constexpr auto spellings(Verdict) {
    return std::array{"slower", "faster", "same", "unresolved"};
}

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
    std::vector<double> pair_ratios;
    BACKLASH_FIELDS(case_, pass, ratio, low, high, verdict, base_ms, new_ms, samples, seconds_to_settle,
                    threshold)
};

struct ComparisonReport {
    SideInfo base;
    SideInfo new_;
    double threshold = 0;
    bool paired = true;
    std::vector<std::string> only_in_base;
    std::vector<std::string> only_in_new;
    std::optional<Ratio> network;  // the whole step, where the cases have repeat counts
    BACKLASH_FIELDS(base, new_, threshold, paired, only_in_base, only_in_new, network)
};

struct ReportContext {
    std::string version;
    std::string started;
    std::optional<double> seconds;
    std::optional<Machine> machine;
    std::optional<Hello> worker;
    std::optional<int> threads;
    std::vector<int> pinned_to;
    std::optional<Limits> limits;
    BACKLASH_FIELDS(version, started, seconds, machine, worker, threads, pinned_to, limits)
};

/// One process that worked on a shard.
struct ShardRun {
    std::size_t shard = 1;
    std::string host;
    std::string machine;
    std::size_t cases = 0;
    BACKLASH_FIELDS(shard, host, machine, cases)
};

struct ShardsReport {
    std::size_t count = 1;
    std::optional<std::size_t> only;  // in a shard's own report
    std::vector<std::size_t> missing;
    std::vector<ShardRun> runs;
    BACKLASH_FIELDS(count, only, missing, runs)
};

struct Health {
    ProbeReading probe;
    double kernel_ms = 0;
    double noise = 0;    // the robust spread of one sample, as a share of the median
    double slowest = 0;  // the 95th percentile over the median
    std::optional<double> waiting;
    std::optional<Ratio> denormal_cost;
    BACKLASH_FIELDS(probe, kernel_ms, noise, slowest, waiting, denormal_cost)
};

struct Report {
    int format = format_version;
    std::string command;
    std::string summary;
    bool complete = true;
    std::vector<Finding> findings;
    std::vector<Doubt> unresolved;
    std::vector<CaseReport> cases;
    std::optional<double> network_step_ms;  // where the cases have repeat counts
    std::optional<Health> health;
    std::vector<PassChange> changes;
    std::optional<ComparisonReport> comparison;
    std::optional<TrainingReport> training;
    std::vector<SeriesReport> series;
    std::optional<Source> input;
    std::optional<TraceReport> trace;
    std::vector<CaseReport> replayed;
    std::optional<JobReport> job;
    std::optional<std::string> culprit;
    std::optional<BisectReport> bisect;
    std::optional<HistoryReport> history;
    std::optional<ShardsReport> shards;
    ReportContext context;
    Named<Track> signals;  // by the second
    BACKLASH_FIELDS(format, command, summary, complete, findings, unresolved, cases, network_step_ms, health,
                    changes, comparison, training, series, input, trace, replayed, job, culprit, bisect,
                    history, shards, context)
};

struct TimedPass {
    std::string id;
    std::string pass;
    double ms = 0;
    std::string impl;
};

/// The present time of all that the report has one for.
std::vector<TimedPass> timed_passes(const Report& report);

/// "5.0% slower [4.1%, 5.9%]", "2.5x faster [2.4, 2.6]". It must have an interval.
std::string change_in_words(const Ratio& change);

/// "at 1a2b3c", with the range where that is not sure; "over 40 commits, from 1a2b3c to 4d5e6f".
std::string place_in_words(const HistoryChange& change);

}  // namespace backlash::inline records
