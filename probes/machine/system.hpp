#pragma once

// What Linux says about the machine.

#include <sys/types.h>

#include <filesystem>
#include <optional>

#include "probes/machine/topology.hpp"
#include "records/samples/machine.hpp"

namespace backlash::probes {

Machine describe_machine(const Topology& topology);

/// The tightest quota, in CPUs, of a process's cgroup, by default ours, and those above it. `root` is where
/// /proc and /sys are.
std::optional<double> cpu_quota(const std::filesystem::path& root = "/", pid_t process = 0);

/// What this process can still allocate and touch, within the machine, its cgroups and its own limits.
std::optional<double> available_memory(const std::filesystem::path& root = "/");

}  // namespace backlash::probes
