#pragma once

// What a layer's loss or gain means for the job that it is a part of.

#include "records/results/findings.hpp"
#include "records/results/job.hpp"

namespace backlash::analyzers {

struct JobLength {
    double ms;
    JobTime kind;
};

/// The wall time where there are timestamps.
JobLength length_of(const TraceReport& trace);

/// By Amdahl's law, for a layer that takes this much of the job.
JobGain gain_for_job(const Remedy& remedy, double layer_ms, const JobLength& job);

/// Gives each finding that loses time its share of the job. Those then come before all others but drift and
/// memory: by what their remedy saves the job, or else by that share.
void rank_for_job(std::vector<Finding>& findings, const JobLength& job);

}  // namespace backlash::analyzers
