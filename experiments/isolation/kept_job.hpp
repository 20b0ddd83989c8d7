#pragma once

#include "experiments/isolation/private_view.hpp"
#include "experiments/process/signal_queue.hpp"
#include "experiments/process/watched_job.hpp"

namespace backlash::experiments {

/// A job that backlash ends. A keeper process adopts all that descend from it, and kills them and discards
/// their files even if backlash itself is killed.
class KeptJob : public WatchedJob {
public:
    /// `command` is asked in the job's own process, just before it starts. `view` is null for the user's
    /// own files. Throws InputError if it cannot be started, and Unsupported if the kernel refuses the view.
    KeptJob(const std::function<Command()>& command, const PrivateView* view, const Stopwatch& clock);
    KeptJob(const KeptJob&) = delete;
    KeptJob& operator=(const KeptJob&) = delete;
    ~KeptJob() override;

    pid_t id() const override { return id_; }
    bool follow(double ms, const OutputSink& sink) override;

    /// Kills it, which lets no handler save anything. Gives its status if it had ended by itself. Its private
    /// files last as long as this object.
    std::optional<int> finish() override;

private:
    std::optional<int> hear_from_keeper() const;
    void dismiss_keeper();

    SignalQueue signals_{SIGINT, SIGTERM, SIGHUP};
    Relay relay_;
    FileHandle line_;
    pid_t keeper_ = -1;
    pid_t id_ = -1;
    std::optional<int> status_;
};

}  // namespace backlash::experiments
