#pragma once

#include <functional>
#include <memory>

#include "experiments/process/process.hpp"
#include "experiments/process/relay.hpp"

namespace backlash::experiments {

/// A job that is being watched. From its making on, signals to backlash are only heard within `follow`.
class WatchedJob {
public:
    using OutputSink = std::function<void(const OutputPiece&)>;

    virtual ~WatchedJob() = default;

    virtual pid_t id() const = 0;

    /// Hands over output for that long at most. False once the job has ended, or the user has ended the
    /// watch.
    virtual bool follow(double ms, const OutputSink& sink) = 0;

    /// Stops following, waits for a job that backlash started, and gives its status as a shell would.
    virtual std::optional<int> finish() = 0;
};

/// The job keeps our input, our terminal and our process group. Throws InputError if it cannot be started.
std::unique_ptr<WatchedJob> start_job(const Command& command, const Stopwatch& clock,
                                      const Relaying& relaying);

/// Its progress is read from its output if that goes to a file. Throws InputError if there is no such
/// process.
std::unique_ptr<WatchedJob> attach_to(pid_t process, const Stopwatch& clock);

}  // namespace backlash::experiments
