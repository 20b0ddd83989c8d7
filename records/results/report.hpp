#pragma once

// The outcome of analysing a record. Its fields are the keys of the JSON report.

#include "records/results/changes.hpp"
#include "records/results/findings.hpp"
#include "records/results/job.hpp"
#include "records/results/profile.hpp"
#include "records/results/tuning.hpp"

namespace backlash::inline records {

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

struct DoctorResult {
    Health health;
    BACKLASH_FIELDS(health)
};

/// The command ended before it had anything to show.
struct NoResult {
    std::optional<std::string> error;
    BACKLASH_FIELDS(error)
};

/// Why a report cannot vouch for what it was asked about.
struct Unjudged {
    enum class Reason {
        nothing_measured,
        failed,
        missing_shard,
        cut_short,
        too_short,
        mostly_unresolved,
        probably_slower,
        unconfirmed,
        commit_failed,
        probably_leaks
    } reason = Reason::failed;
    std::optional<std::string> case_;
    std::optional<std::string> pass;
    std::optional<std::string> commit;
    std::optional<double> ratio;
    std::optional<std::string> error;
    BACKLASH_FIELDS(reason, case_, pass, commit, ratio, error)

    /// The measurement broke. Otherwise it only could not tell.
    bool is_failure() const { return reason <= Reason::missing_shard; }
};

constexpr auto spellings(Unjudged::Reason) {
    return std::array{
        "nothing_measured",  "failed",          "missing_shard", "cut_short",     "too_short",
        "mostly_unresolved", "probably_slower", "unconfirmed",   "commit_failed", "probably_leaks"};
}

struct Report {
    int format = format_version;
    std::string command;
    bool complete = true;
    std::vector<Finding> findings;
    std::vector<Doubt> unresolved;
    std::vector<Unjudged> unjudged;
    /// The JSON has its fields beside these.
    std::variant<NoResult, RunResult, CompareResult, BisectResult, SoakResult, LogResult, WatchResult,
                 DoctorResult, HistoryResult, ProfileResult, TuningResult>
        result;
    std::optional<ShardsReport> shards;
    ReportContext context;
    BACKLASH_FIELDS(complete, findings, unresolved, unjudged, shards, context)

    /// Null for another command's report.
    template <class Result>
    const Result* as() const {
        return std::get_if<Result>(&result);
    }
};

/// Whatever the command; none for one that has no cases.
const std::vector<CaseReport>& cases_in(const Report& report);

struct TimedPass {
    std::string id;
    std::string pass;
    double ms = 0;
    std::string impl;
};

/// The present time of all that the report has one for.
std::vector<TimedPass> timed_passes(const Report& report);

}  // namespace backlash::inline records
