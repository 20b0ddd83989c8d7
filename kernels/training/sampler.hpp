#pragma once

#include <sys/resource.h>

#include "base/stopwatch.hpp"
#include "kernels/team.hpp"
#include "kernels/training/workload.hpp"
#include "probes/machine/load.hpp"

namespace backlash::kernels {

/// Reads the signals that are recorded beside the step times.
class Sampler {
public:
    explicit Sampler(const Team& team);

    /// Adds what happened since the last call, and the state as it is now. A process that takes
    /// turns was `active_ms` of that time not stopped.
    void sample(TrainingSample& stretch, Workload& workload, std::optional<double> active_ms);

private:
    struct Thread {
        pid_t id = 0;
        std::optional<double> waiting_seconds;
        std::optional<double> migrations;
    };

    ThreadSample sample_own(Thread& thread, double elapsed_ms) const;

    const Team& team_;
    std::vector<Thread> threads_;
    probes::SystemWatch system_;
    rusage usage_{};
    Stopwatch since_sample_;
};

/// Estimated from a few thousand values. Nothing if there are none.
std::optional<double> denormal_share(const std::vector<Floats>& tensors);

}  // namespace backlash::kernels
