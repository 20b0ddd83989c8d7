#pragma once

#include "base/stopwatch.hpp"
#include "experiments/builds/build.hpp"
#include "experiments/isolation/kept_process.hpp"
#include "experiments/pairing/code_sampler.hpp"
#include "experiments/profile/job_output.hpp"
#include "probes/process/process_files.hpp"

namespace backlash::experiments {

/// One side that is a command.
struct JobProgram {
    JobRecipe recipe;
    Environment environment;
    std::optional<RevisionFiles> revision;
    std::shared_ptr<const BuildFolder> hold;
};

/// How one pair's jobs are started.
struct Launch {
    Environment environment;  // where the user has no such variable
    std::optional<int> cpu;
    bool reads_output = false;
    bool has_turnstile = false;
    double patience_ms = 0;
};

/// A job with a clock of its own, which stands still while the job and all its children are stopped. It is
/// running at first. Any call throws MeasurementError, with the end of its output, once it has failed.
class PausedJob {
public:
    PausedJob(const JobProgram& program, const Launch& launch);

    void stop();
    /// Also waits until it has. False, and it runs on, if a thread has just begun to wait outside.
    bool stop_unless_waiting();
    void resume();
    double active_ms() const { return earlier_ms_ + (since_resuming_ ? since_resuming_->ms() : 0); }

    /// Waits so long at most for it to end, and gives whether it has.
    bool await_end(double ms);
    bool has_ended() const { return has_ended_; }

    probes::Census look();
    /// Whether nearly all looks found one thread running at most.
    bool is_serial() const;
    void forget_looks() { looks_ = crowded_looks_ = 0; }
    void pin_to(int cpu) const;

    probes::Footprint footprint();
    double peak_bytes() const { return peak_bytes_; }

    pid_t id() const { return process_->id(); }
    CodeSampler& sampler() { return sampler_; }
    const CodeSampler& sampler() const { return sampler_; }
    const JobOutput& output() const { return output_; }

    [[noreturn]] void fail(const std::string& what);

private:
    void read_output();

    CodeSampler sampler_;
    std::optional<PrivateView> view_;
    FileHandle pipe_;
    std::optional<KeptProcess> process_;
    std::vector<FileHandle> namespaces_;  // so that the job's end is not the one to take them down
    JobOutput output_;
    std::vector<pid_t> stopped_;
    std::optional<Stopwatch> since_resuming_;
    double earlier_ms_ = 0;
    bool has_ended_ = false;
    int looks_ = 0;
    int crowded_looks_ = 0;
    double peak_bytes_ = 0;
};

}  // namespace backlash::experiments
