#pragma once

#include <set>

#include "probes/profiler/stack_table.hpp"
#include "records/samples/paired_jobs.hpp"

namespace backlash::experiments {

/// Adds up the samples of all threads of one process, from when it is made.
class TeamTally {
public:
    TeamTally(pid_t process, int threads);

    void add(pid_t thread, const probes::StackTable::Unwound& unwound, double ms);
    /// While the process is still there.
    TeamProfile profile(probes::StackTable& table, double executions) const;

private:
    struct ThreadTimes {
        double busy_ms = 0;
        double all_ms = 0;
    };
    struct SystemWork {
        double seconds = 0;
        double faults = 0;
    };

    SystemWork system_work() const;

    pid_t process_;
    std::size_t threads_;
    SystemWork before_ = system_work();
    std::map<pid_t, ThreadTimes> by_thread_;
    std::map<int, double> by_site_;
    std::set<probes::AddressRange> kernels_;
    std::int64_t samples_ = 0;
};

}  // namespace backlash::experiments
