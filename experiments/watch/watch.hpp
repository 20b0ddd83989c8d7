#pragma once

#include "experiments/process/watched_job.hpp"
#include "probes/preload/board.hpp"
#include "probes/preload/shared_memory.hpp"
#include "readers/log_reader.hpp"
#include "records/samples/recorder.hpp"

namespace backlash::experiments {

struct WatchSettings {
    std::vector<std::string> command;  // or else
    std::optional<pid_t> process;
    std::optional<double> longest_ms;
    bool probes = true;
    bool flushes = false;
    bool traces = false;
    std::optional<int> threads;
    double threshold = 0.05;
    readers::ReadOptions reading;
};

class Watch {
public:
    /// Starts the job, or finds it. Throws before that if anything is amiss.
    explicit Watch(WatchSettings settings);

    /// Samples the job and reads its output until it ends.
    void record(Recorder& recorder);

    /// Also after `record` has thrown: waits for a job that was started, and gives its status.
    std::optional<int> finish() { return job_->finish(); }

private:
    Command command() const;
    void read(const OutputPiece& piece);

    WatchSettings settings_;
    readers::LogReader reader_;
    std::vector<readers::LineSplitter> splitters_;
    std::optional<std::string> reading_trouble_;
    Machine machine_;
    std::optional<probes::SharedMemory<probes::Board>> board_;
    Stopwatch clock_;
    std::unique_ptr<WatchedJob> job_;
};

}  // namespace backlash::experiments
