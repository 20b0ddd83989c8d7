#pragma once

#include "experiments/process/watched_job.hpp"
#include "experiments/watch/leak_search.hpp"
#include "experiments/watch/progress_reader.hpp"
#include "experiments/watch/prover.hpp"
#include "probes/preload/shared_memory.hpp"
#include "probes/process/job_sampler.hpp"

namespace backlash::experiments {

struct WatchSettings {
    std::vector<std::string> command;  // or else
    std::optional<pid_t> process;
    std::optional<double> longest_ms;
    bool probes = true;
    bool flushes = false;
    bool proves = false;
    bool traces = false;
    std::optional<int> threads;
    double threshold = 0.05;
    readers::ReadOptions reading;
};

/// Is shown the record so far, and gives whether it wants to see it again soon.
using Onlooker = std::function<bool(const Record&)>;

class Watch {
public:
    /// Starts the job, or finds it. Throws before that if anything is amiss.
    explicit Watch(WatchSettings settings);

    /// Samples the job and reads its output until it ends.
    void record(Recorder& recorder, const Onlooker& onlooker);

    /// Also after `record` has thrown: waits for a job that was started, and gives its status.
    std::optional<int> finish();

private:
    /// What needs the probe.
    struct Inside {
        Inside(std::size_t cpus, const Stopwatch& clock);

        probes::SharedMemory<probes::Board> board;
        probes::SharedMemory<probes::Mailbox> mailbox;
        Collector collector;
        LeakSearch leaks{mailbox.content()};
        Prover prover{mailbox.content().trial, board.content()};
    };

    /// Something that is done again and again. It gives the seconds until its next turn.
    struct Chore {
        std::function<double()> run;
        double most_share = 1;  // of the time
        double due_seconds = 0;
        bool wakes = false;  // each waking takes a CPU from the job, so most chores wait for another's
    };

    Command command() const;
    std::vector<Chore> chores(probes::JobSampler& sampler, Recorder& recorder, const Onlooker& onlooker);
    std::vector<Chore> chores_inside(Recorder& recorder);

    WatchSettings settings_;
    ProgressReader progress_;
    Machine machine_;
    Stopwatch clock_;
    std::optional<Inside> inside_;
    std::unique_ptr<WatchedJob> job_;
};

}  // namespace backlash::experiments
