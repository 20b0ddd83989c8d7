#pragma once

// How many threads run the kernels, and where.

#include <optional>
#include <string>
#include <vector>

#include "records/samples/machine.hpp"

namespace backlash::probes {

struct Placement {
    int threads = 1;
    std::vector<int> pinned_to;  // one CPU for each thread, or none
};

/// The order in which threads get CPUs: one to a core, faster kinds first, then the cores' other threads.
std::vector<int> pinning_order(const std::vector<Cpu>& cpus);

/// One thread to a core, within the cgroup's quota.
int default_thread_count(const Machine& machine);

/// Throws InputError, naming the flag or variable that the text came from.
int parse_thread_count(const std::string& source, const std::string& text);

/// The count is `threads`, else OMP_NUM_THREADS, else the default. Threads are left unpinned if there are
/// more of them than CPUs, or if the user's OpenMP variables bind them.
Placement choose_placement(const Machine& machine, std::optional<int> threads, bool pin);

}  // namespace backlash::probes
