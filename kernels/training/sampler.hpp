#pragma once

#include <sys/resource.h>

#include "kernels/team.hpp"
#include "kernels/training/workload.hpp"
#include "probes/clock.hpp"
#include "probes/load.hpp"

namespace backlash {

/// Reads the signals that are recorded beside the step times.
class Sampler {
public:
    explicit Sampler(const Team& team);
    Sampler(const Sampler&) = delete;
    Sampler& operator=(const Sampler&) = delete;
    ~Sampler();

    /// Adds what happened since the last call, and the state as it is now.
    void sample(Stretch& stretch, Workload& workload);

private:
    struct Thread {
        pid_t id = 0;
        std::unique_ptr<ThreadCounters> counters;
        Scheduling scheduling;
    };

    static void adopt(Thread& thread);
    ThreadSample sample_own(Thread& thread, double elapsed_ms) const;

    const Team& team_;
    std::vector<Thread> threads_;
    SystemWatch system_;
    rusage usage_{};
    Stopwatch since_sample_;
};

/// Estimated from a few thousand values. Nothing if there are none.
std::optional<double> denormal_share(const std::vector<Floats>& tensors);

}  // namespace backlash
