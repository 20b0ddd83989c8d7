#pragma once

// The parts of a report that are about the user's own job.

#include "records/results/cases.hpp"
#include "records/results/drift.hpp"
#include "records/samples/logged.hpp"
#include "records/samples/watched.hpp"

namespace backlash::inline records {

struct TimeShare {
    std::string primitive;
    std::string pass;
    std::int64_t executions = 0;
    double ms = 0;
    double share = 0;  // of all execution
    double create_ms = 0;
    BACKLASH_FIELDS(primitive, pass, executions, ms, share, create_ms)
};

struct TraceReport {
    Trace log;
    double execution_ms = 0;
    double creation_ms = 0;
    double reorder_ms = 0;             // a part of execution
    std::optional<double> wall_share;  // that execution and creation account for
    std::vector<TimeShare> by_primitive;
    BACKLASH_FIELDS(log, execution_ms, creation_ms, reorder_ms, wall_share, by_primitive)
};

struct LogResult {
    std::optional<Source> input;
    std::optional<TraceReport> trace;
    std::vector<CaseReport> cases;
    std::vector<SeriesReport> series;
    std::vector<CaseReport> replayed;
    BACKLASH_FIELDS(cases, series, input, trace, replayed)
};

struct JobReport {
    std::vector<std::string> command;
    int pid = 0;
    std::optional<int> status;
    double seconds = 0;
    bool was_given_probe = false;
    bool has_probe = false;  // it was loaded, and answered
    bool flushes = false;
    std::vector<std::string> openmp;
    std::optional<Growth> memory;
    std::vector<WatchedThread> threads;
    Named<Shift> signals;
    std::optional<std::int64_t> steps;  // in which its code was sampled
    bool proves = false;
    std::vector<ExperimentReport> experiments;
    std::optional<std::string> fault;  // of our Python module
    BACKLASH_FIELDS(command, pid, status, seconds, was_given_probe, has_probe, flushes, openmp, memory,
                    threads, signals, steps, experiments, fault)
};

struct WatchResult {
    LogResult output;  // of the job
    JobReport job;
    std::size_t samples = 0;
    Named<Track> signals;  // by the second
    BACKLASH_FIELDS(job)
};

}  // namespace backlash::inline records
