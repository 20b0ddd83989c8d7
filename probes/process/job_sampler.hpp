#pragma once

#include <map>
#include <memory>
#include <set>

#include "probes/machine/load.hpp"
#include "probes/preload/board.hpp"
#include "probes/process/counters.hpp"
#include "probes/process/job_memory.hpp"
#include "probes/process/numa_memory.hpp"
#include "probes/process/process_files.hpp"
#include "records/samples/watched.hpp"

namespace backlash::probes {

/// Samples a process and all that descend from it, from outside.
class JobSampler {
public:
    /// `board` is null without the probe. What the job did before now does not count.
    JobSampler(pid_t root, Board* board, std::vector<Cpu> cpus, double seconds);

    /// For the time since the last one. Nothing once every process has ended.
    std::optional<ProcessSample> sample(double seconds);

    /// The processes whose OpenMP runtimes have changed. It reads their whole maps, so it is for now and
    /// then.
    std::vector<Runtimes> new_runtimes();

    /// Apart from a sample, since it has a share of the time of its own.
    void recount_forks() { memory_.recount_forks(seconds_); }

    /// It walks the pages of the first process, so it is for now and then too. Nothing to do on one NUMA
    /// node.
    void locate_memory();

    /// Those that have run longest, ended or not.
    std::vector<WatchedThread> threads() const;

private:
    struct Tracked {
        WatchedThread total;
        ThreadFacts last;
        std::uint32_t looks = 0;
        std::uint32_t looks_with_denormals = 0;
        std::unique_ptr<ThreadCounters> counters;
    };
    struct Sums;

    void add_thread(Tracked& thread, const ThreadFacts& now, Sums& sums) const;
    void add_probe_looks(Tracked& thread, Sums& sums) const;
    void add_process(pid_t process, ProcessSample& sample);
    void retire(const WatchedThread& thread);
    std::optional<double> far_memory() const;

    Board* board_;
    std::vector<Cpu> machine_cpus_;
    std::set<int> cpus_;  // that its busy threads were last on; all, until one is busy
    KibibytesByNode by_node_;
    SystemWatch system_;
    JobMemory memory_;
    pid_t root_;
    double seconds_;
    bool has_begun_ = false;
    std::vector<pid_t> processes_;
    std::map<pid_t, Tracked> threads_;
    std::vector<WatchedThread> ended_;
    std::set<std::vector<std::string>> runtimes_seen_;
};

}  // namespace backlash::probes
