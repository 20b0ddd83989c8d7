#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

namespace backlash::probes {

struct ThreadId {
    pid_t process = 0;
    pid_t thread = 0;
};

/// What the threads of some processes are doing at one moment.
struct Census {
    int running = 0;                 // or ready to
    std::vector<ThreadId> sleepers;  // for a time, the disk or the network
    int with_timeouts = 0;           // they wait for another thread, but not for ever

    /// A wait for anything outside goes on while a process is stopped, and would seem shorter than it is.
    bool waits_outside() const { return !sleepers.empty() || with_timeouts > 0; }
    bool can_be_stopped() const { return running > 0 && !waits_outside(); }
};

Census take_census(const std::vector<pid_t>& processes);

}  // namespace backlash::probes
