#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "records/samples/machine.hpp"

struct hwloc_topology;

namespace backlash::probes {

struct Caches {
    double level_2_bytes = 0;
    double level_3_bytes = 0;
};

/// The part of the machine that this process may use: taskset and cpusets are honoured.
class Topology {
public:
    Topology();

    std::vector<Cpu> cpus() const;
    std::string processor() const;
    /// The largest cache that a core has to itself, and the last level, summed over its instances.
    std::optional<double> core_cache_bytes() const;
    std::optional<double> shared_cache_bytes() const;
    /// Only those that these CPUs can use.
    Caches caches_of(const std::vector<int>& cpus) const;

    /// False if it is made up, or read from a file.
    bool is_this_machine() const;

    // These are about the calling thread.
    bool pin(int cpu) const { return allow({cpu}); }
    bool allow(const std::vector<int>& cpus) const;

private:
    std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)> topology_;
};

}  // namespace backlash::probes
