#pragma once

#include "experiments/profile/collector.hpp"
#include "records/results/drift.hpp"

namespace backlash::experiments {

/// Has a job's probes follow its blocks for a while, and records their censuses. Times are the job's seconds.
class LeakSearch {
public:
    explicit LeakSearch(probes::Mailbox& mailbox) : mailbox_(mailbox) {}

    void hear(bool memory_grows, double seconds);
    /// A block or a census.
    void take(const probes::Letter& letter, Collector& collector, double seconds);
    void advance(double seconds, Collector& collector, Recorder& recorder);

private:
    struct Heap {
        std::map<std::uint32_t, Stretches::Stack> stacks;  // of its blocks
        std::map<Stretches::Stack, double> bytes;
    };

    void record(Collector& collector, Recorder& recorder);

    probes::Mailbox& mailbox_;
    std::map<pid_t, Heap> heaps_;
    int searches_ = 0;
    std::optional<Period> search_;
    bool memory_grows_ = false;
    double next_search_ = 0;
    double next_census_ = 0;
    std::optional<double> counted_at_;  // of a census that is not yet recorded
};

}  // namespace backlash::experiments
