#pragma once

// What a history stores, and the lines of the record that `history show` makes of it.

#include <algorithm>
#include <optional>

#include "base/names.hpp"
#include "records/samples/commit.hpp"

namespace backlash::inline records {

/// How a paired timing hangs on an earlier one.
struct Link {
    double ratio = 1;
    std::optional<double> error;  // the standard deviation of its logarithm
    std::string base;             // a commit, or empty where the comparison did not say
    std::string base_build;       // fingerprints of the two sides, which may tell the base then
    std::string build;
    BACKLASH_FIELDS(ratio, error, base, base_build, build)
};

/// What a series holds in place of milliseconds.
enum class Metric {
    time,
    drift,   // the late time over the early one
    memory,  // the bytes that each step keeps, or 1 for none
    peak     // in bytes
};

constexpr auto spellings(Metric) {
    return std::array{"time", "drift", "memory", "peak"};
}

/// The pass that such a series is stored under. Drift depends on how long the soak was, so those of different
/// lengths stay apart: `step:drift:60s`.
std::string pass_for(Metric metric, std::optional<double> duration_ms = {});

struct StoredPass {
    Metric metric = Metric::time;
    std::optional<std::string> duration;
};

StoredPass read_stored_pass(const std::string& pass);

struct Timing {
    std::string case_;
    std::string pass;
    double ms = 0;
    std::string impl;
    std::optional<Link> link;
};

/// What one file, or one comparison, says about a commit.
struct Result {
    std::string machine;
    std::string digest;  // a result is stored once for each commit and digest
    std::vector<Timing> timings;
};

struct Acceptance {
    std::string commit;
    std::string case_;  // empty for all
    bool is_of_creep = false;
    std::string note;
    BACKLASH_FIELDS(commit, case_, is_of_creep, note)
};

struct HistoryPlan {
    static constexpr const char* tag = "history";
    std::vector<Commit> commits;  // oldest first
    double threshold = 0.02;
    Named<double> case_thresholds;
    std::vector<Acceptance> acceptances;
    std::size_t commits_aside = 0;  // that are on other branches, and were left out
    BACKLASH_FIELDS(commits, threshold, case_thresholds, acceptances, commits_aside)
};

/// One pass of one case on one machine, in the order in which its timings were added.
struct HistorySeries {
    static constexpr const char* tag = "history_series";
    std::string machine;
    std::string case_;
    std::string pass;
    std::vector<std::string> impl_names;
    // One of each for a timing.
    std::vector<std::size_t> commits;  // into the plan's
    std::vector<double> ms;
    std::vector<std::size_t> impls;
    std::vector<Link> links;  // none if the series is not paired
    BACKLASH_FIELDS(machine, case_, pass, impl_names, commits, ms, impls, links)

    void add(std::size_t commit, double time_ms, const std::string& impl) {
        commits.push_back(commit);
        ms.push_back(time_ms);
        impls.push_back(static_cast<std::size_t>(std::ranges::find(impl_names, impl) - impl_names.begin()));
        if (impls.back() == impl_names.size()) impl_names.push_back(impl);
    }
};

}  // namespace backlash::inline records
