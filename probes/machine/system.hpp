#pragma once

// What Linux says about the machine and its processes.

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <vector>

#include "probes/machine/topology.hpp"
#include "records/samples/machine.hpp"

namespace backlash::probes {

Machine describe_machine(const Topology& topology);

/// The tightest quota, in CPUs, of a process's cgroup, by default ours, and those above it. `root` is where
/// /proc and /sys are.
std::optional<double> cpu_quota(const std::filesystem::path& root = "/", pid_t process = 0);

/// What this process can still allocate and touch, within the machine, its cgroups and its own limits.
std::optional<double> available_memory(const std::filesystem::path& root = "/");

std::optional<double> resident_memory();

/// The CPU time that a process has used, over all its threads.
std::optional<double> cpu_seconds(pid_t process);

/// For each thread of a process, how long it has been ready to run without getting a CPU.
std::vector<double> run_queue_ms(pid_t process);

/// From two such readings, the largest share of the time that any thread waited.
std::optional<double> longest_wait(const std::vector<double>& before_ms, const std::vector<double>& after_ms,
                                   double elapsed_ms);

}  // namespace backlash::probes
