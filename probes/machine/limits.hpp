#pragma once

#include <vector>

#include "probes/machine/topology.hpp"
#include "records/samples/machine.hpp"

namespace backlash::probes {

struct MemoryLevel {
    std::string name;
    std::optional<double> holds_bytes;
    double working_set = 0;  // that is too large for the level before
};

std::vector<MemoryLevel> levels_of(const Caches& caches, std::optional<double> available_bytes);

/// Measures peak arithmetic and bandwidth with one thread on each of the CPUs, in about half a second. Each
/// figure is the best of many short bursts, since noise only ever slows a burst down.
/// `isa` is the one that oneDNN keeps to, by its name for it.
Limits measure_limits(const Topology& topology, const std::vector<int>& cpus, const std::string& isa = "");

}  // namespace backlash::probes
