#pragma once

#include <omp.h>

#include <memory>
#include <span>
#include <vector>

#include "kernels/step.hpp"
#include "probes/machine/topology.hpp"
#include "probes/process/counters.hpp"

namespace backlash::kernels {

template <class Function>
void on_every_thread(const Function& function) {
#pragma omp parallel
    function(static_cast<std::size_t>(omp_get_thread_num()));
}

void set_flushing_on_every_thread(bool on);

/// The calling thread's share of an array, in whole cache lines.
inline std::span<float> own_share(std::span<float> values) {
    constexpr std::size_t line = 16;
    const std::size_t length = (values.size() / line / omp_get_num_threads() + 1) * line;
    const std::size_t first = std::min(length * omp_get_thread_num(), values.size());
    return values.subspan(first, std::min(length, values.size() - first));
}

/// The OpenMP threads that run the kernels.
class Team {
public:
    /// Pins thread i to cpus[i], if there are any.
    explicit Team(const std::vector<int>& cpus);
    Team(const Team&) = delete;
    Team& operator=(const Team&) = delete;
    ~Team();

    int size() const { return size_; }
    const probes::Topology& topology() const { return topology_; }

    /// Those of the calling thread. They are made on first use, since PAPI is slow to start.
    probes::ThreadCounters& own_counters() const;

    /// For each thread, the CPUs that it may run on.
    using Masks = std::vector<std::vector<int>>;

    Masks masks() const;
    /// False if a thread was refused.
    bool place(const Masks& masks) const;
    const Masks& first_masks() const { return first_masks_; }
    std::vector<int> first_cpus() const;

    /// Executes the routine with every probe around it. This is never the execution that is timed.
    ProbeReading probe(const Routine& routine, int repeats) const;

private:
    int size_;
    probes::Topology topology_;
    Masks first_masks_;
    mutable std::vector<std::unique_ptr<probes::ThreadCounters>> counters_;
};

}  // namespace backlash::kernels
