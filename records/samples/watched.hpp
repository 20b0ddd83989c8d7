#pragma once

// The lines of a record that hold what `watch` saw of a job from outside.

#include "records/samples/logged.hpp"
#include "records/samples/soak.hpp"

namespace backlash::inline records {

/// Between two samples of a thread's code.
inline constexpr double watch_sample_ms = 50;

struct WatchPlan {
    static constexpr const char* tag = "watch";
    std::vector<std::string> command;
    int pid = 0;
    bool was_started = false;  // by backlash
    bool has_probe = false;
    bool flushes = false;
    Machine machine;  // with the job's quota
    double threshold = 0.05;
    bool proves = false;
    BACKLASH_FIELDS(command, pid, was_started, has_probe, flushes, machine, threshold, proves)
};

/// Busy threads that may run only on these CPUs.
struct Crowd {
    int threads = 0;
    std::vector<int> cpus;
    BACKLASH_FIELDS(threads, cpus)
};

/// The whole process tree, since the sample before.
struct ProcessSample {
    static constexpr const char* tag = "glance";
    double seconds = 0;
    int processes = 0;
    int threads = 0;
    int busy_threads = 0;                 // that ran, or were ready to, for a fifth of the time
    int allowed_cpus = 0;                 // to any of the busy threads
    Crowd crowd;                          // with the most threads to a CPU
    double running = 0;                   // in CPUs
    std::optional<double> waiting;        // in threads that were ready and had no CPU
    std::optional<double> met_denormals;  // the share of the probe's looks, for the thread with the most
    std::optional<double> flushing;       // the share of the threads that the probe looked at
    std::optional<double> ipc;
    AllocatorState allocator;  // without the pages of files, and with those that forks share counted once
    double minor_faults = 0;   // in a second
    double major_faults = 0;
    SystemSample system;
    std::optional<double> far_memory;  // the share on NUMA nodes that no busy thread is on
    BACKLASH_FIELDS(seconds, processes, threads, busy_threads, allowed_cpus, crowd, running, waiting,
                    met_denormals, flushing, ipc, allocator, minor_faults, major_faults, system, far_memory)
};

/// One thread, over all the time that it was watched.
struct WatchedThread {
    int id = 0;
    int process = 0;
    std::string name;
    double running_seconds = 0;
    std::optional<double> waiting_seconds;
    double faults = 0;
    std::optional<int> cpu;
    std::vector<int> allowed_cpus;
    std::optional<double> met_denormals;
    std::optional<bool> flushes_denormals;
    Named<double> counters;
    BACKLASH_FIELDS(id, process, name, running_seconds, waiting_seconds, faults, cpu, allowed_cpus,
                    met_denormals, flushes_denormals, counters)
};

/// Written when a process is first seen with these OpenMP runtimes.
struct Runtimes {
    static constexpr const char* tag = "runtimes";
    int process = 0;
    std::vector<std::string> openmp;
    BACKLASH_FIELDS(process, openmp)
};

/// The rows that the job has printed since the last such line. They count only in a record that was cut off.
struct ProgressSoFar {
    static constexpr const char* tag = "progress";
    bool starts_over = false;  // its earlier rows are now read in another way
    std::vector<LoggedSeries> series;
    BACKLASH_FIELDS(starts_over, series)

    bool goes_on_from(const std::vector<LoggedSeries>& earlier) const {
        const auto is_alike = [](const LoggedColumn& one, const LoggedColumn& other) {
            return one.name == other.name && one.quantity == other.quantity && one.means.empty();
        };
        return std::ranges::equal(earlier, series, [&](const LoggedSeries& old, const LoggedSeries& rows) {
            return old.axis == rows.axis && std::ranges::equal(old.columns, rows.columns, is_alike) &&
                   (old.labels.empty() || rows.labels.empty() || old.labels.back() < rows.labels.front());
        });
    }
};

/// What is alive of the blocks that were allocated since a search for a leak began, estimated from a sample.
struct BlockCensus {
    static constexpr const char* tag = "block_census";
    double seconds = 0;
    int search = 0;
    std::vector<int> kinds;  // of sample, for the stacks that allocated them
    std::vector<double> bytes;
    BACKLASH_FIELDS(seconds, search, kinds, bytes)
};

/// An experiment on the live job. Nothing else that was measured meanwhile counts.
struct LiveTrial {
    static constexpr const char* tag = "live_trial";
    double from_seconds = 0;
    double seconds = 0;
    SoakTrial trial;
    std::optional<int> threads;
    std::optional<double> trimmed_bytes;  // that the job no longer had afterwards
    BACKLASH_FIELDS(from_seconds, seconds, trial, threads, trimmed_bytes)
};

struct JobEnding {
    static constexpr const char* tag = "job_ending";
    std::optional<int> status;           // as a shell gives it
    std::vector<WatchedThread> threads;  // those that ran longest
    std::optional<double> seconds;       // in a replay's record, whose own end is that of the replay
    BACKLASH_FIELDS(status, threads, seconds)
};

}  // namespace backlash::inline records
