#pragma once

#include "experiments/isolation/kept_process.hpp"
#include "experiments/process/signal_queue.hpp"
#include "experiments/process/watched_job.hpp"

namespace backlash::experiments {

/// A job that backlash ends, and whose output the user sees.
class KeptJob : public WatchedJob {
public:
    /// Throws as `KeptProcess` does.
    KeptJob(const std::function<Command()>& command, const PrivateView* view, const Stopwatch& clock);

    pid_t id() const override { return process_->id(); }
    bool follow(double ms, const OutputSink& sink) override;

    /// Kills it. Gives its status if it had ended by itself. Its private files last as long as this object.
    std::optional<int> finish() override;

private:
    SignalQueue signals_{SIGINT, SIGTERM, SIGHUP};
    Relay relay_;
    bool is_in_place_;
    bool may_be_saving_ = false;  // to the user's own files, since the terminal's Ctrl-C has reached it too
    std::optional<KeptProcess> process_;
    std::optional<int> status_;
};

}  // namespace backlash::experiments
