#pragma once

#include <sys/types.h>

#include <map>

#include "probes/preload/board.hpp"
#include "records/samples/watched.hpp"

namespace backlash::probes {

/// Adds up the memory of a job's processes. A fork, such as a data loader's worker, starts with all the pages
/// and the heap of its parent, and counts only for what it has of its own.
class JobMemory {
public:
    /// `slot` is null without the probe.
    void add(pid_t process, bool is_fork, const BoardSlot* slot, AllocatorState& sum);
    /// Forgets all processes but these.
    void keep_only(const std::vector<pid_t>& processes);

    /// A page that a fork copies by writing to it changes no cheap figure. This counts them, as often as a
    /// small share of the time allows.
    void recount_forks(double seconds);

private:
    /// What a fork has from its parent.
    struct Inherited {
        double resident_bytes = 0;
        std::optional<double> in_use_bytes;
        std::optional<double> held_bytes;
        double all_bytes = 0;  // that are resident, with its own
    };

    std::map<pid_t, Inherited> forks_;
    double counted_at_seconds_ = 0;
};

}  // namespace backlash::probes
