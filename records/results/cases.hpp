#pragma once

// The parts of a report that are about layers and their passes.

#include "base/names.hpp"
#include "records/results/ratio.hpp"
#include "records/samples/machine.hpp"

namespace backlash::inline records {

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
    std::optional<Ratio> to_twin;  // the same output without broadcast, timed in turns with it
    std::optional<double> twin_ms;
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
                    to_twin, twin_ms, create_ms, first_ms, reorder_ms, reorders, rounds, warmup_rounds,
                    counters, probe, executions, total_ms, flops_per_byte)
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
    std::optional<double> step_low;
    std::optional<double> step_high;
    std::optional<std::string> twin;
    std::vector<SweepPoint> sweep;
    std::optional<std::string> error;
    std::optional<std::string> skipped;
    std::optional<std::string> machine;  // where the work was split
    BACKLASH_FIELDS(id, name, repeats, passes, step_ms, twin, sweep, error, skipped, machine)
};

/// By their time in a log, or else that of one execution.
std::vector<const CaseReport*> longest_first(const std::vector<CaseReport>& cases);

struct RunResult {
    std::vector<CaseReport> cases;
    std::optional<double> network_step_ms;  // where the cases have repeat counts
    std::optional<double> network_step_low;
    std::optional<double> network_step_high;
    BACKLASH_FIELDS(cases, network_step_ms, network_step_low, network_step_high)
};

}  // namespace backlash::inline records
