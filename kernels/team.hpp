#pragma once

#include <memory>
#include <vector>

#include "kernels/step.hpp"
#include "probes/counters.hpp"
#include "probes/topology.hpp"

namespace backlash {

/// The OpenMP threads that run the kernels.
class Team {
public:
    /// Pins thread i to cpus[i], if there are any.
    explicit Team(const std::vector<int>& cpus);
    Team(const Team&) = delete;
    Team& operator=(const Team&) = delete;
    ~Team();

    int size() const { return size_; }

    /// Executes the routine with every probe around it. This is never the execution that is timed.
    ProbeReading probe(const Routine& routine, int repeats);

private:
    Topology topology_;
    int size_;
    std::vector<std::unique_ptr<ThreadCounters>> counters_;  // made on first use: PAPI is slow to start
};

}  // namespace backlash
