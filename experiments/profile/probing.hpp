#pragma once

#include "experiments/process/process.hpp"
#include "records/samples/job_messages.hpp"

namespace backlash::experiments {

/// Has a job load the probe and our Python module. Throws InputError.
void add_probes(Environment& environment, const std::string& mailbox);
/// And name its generated kernels.
void add_profiler(Environment& environment, const std::string& mailbox);

/// Removes the list of kernels that oneDNN wrote only because we asked it to.
void remove_perf_map(pid_t process);

/// On a large machine, there are no more samples in all than one thread can unwind with ease.
std::int64_t sample_period_ns(std::int64_t wanted_ns, std::size_t cpus);

std::vector<LoggedCase> primitives_of(const message::Layer& layer);

}  // namespace backlash::experiments
