#pragma once

// What Linux says about another process. It may end at any moment, and then these give nothing.

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace backlash::probes {

struct ThreadFacts {
    std::string name;
    double running_seconds = 0;
    std::optional<double> waiting_seconds;
    double minor_faults = 0;
    double major_faults = 0;
    int cpu = 0;
    std::vector<int> allowed_cpus;
};

std::vector<pid_t> threads_of(pid_t process);
std::vector<pid_t> children_of(pid_t process, pid_t thread);
std::optional<ThreadFacts> read_thread(pid_t process, pid_t thread);

/// Without the pages of files, which a job that reads its data through mmap gains for ever.
std::optional<double> anonymous_memory(pid_t process);

std::vector<std::string> openmp_runtimes_in(pid_t process);
std::vector<std::string> command_of(pid_t process);

/// A counter of another process's thread. PAPI cannot attach to one where there is no PMU, or tell that it
/// failed.
class OutsideCounter {
public:
    /// `type` and `event` are those of perf_event_open.
    OutsideCounter(pid_t thread, unsigned type, unsigned long event);

    /// Since it was made; nothing where the machine has no such counter or forbids it.
    std::optional<double> count() const;

private:
    FileHandle file_;
};

}  // namespace backlash::probes
