#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/fields.hpp"
#include "base/files.hpp"

namespace backlash::experiments {

/// Changes to our own environment; a variable without a value is unset.
using Environment = Named<std::optional<std::string>>;

/// Before what that list of paths would have held.
void put_first(Environment& environment, const char* variable, const std::string& value);

/// A program to start. No shell reads any of it.
struct Command {
    std::vector<std::string> arguments;
    Environment environment;
    std::string folder;  // to run in; empty for ours
};

/// Two ends of a pipe, the reading one first, or with a type two sockets. Throws MeasurementError.
std::pair<FileHandle, FileHandle> connected_ends(std::optional<int> socket_type = {});

/// Runs `body` in a copy of this process, which ends with the status that it gives. Throws MeasurementError.
pid_t fork_child(const std::function<int()>& body);

/// What a user's job gets in place of ours.
struct JobSetup {
    int output;
    int error;
    sigset_t signal_mask;
    bool is_detached = false;  // it has no input, and Ctrl-C does not reach it
};

JobSetup detached_setup(int output, int error);

/// Makes this process the job. It returns only if that fails, with errno set.
void become_job(const Command& command, const JobSetup& setup);

/// A command that is running. The constructors throw MeasurementError if it cannot be started.
class Process {
public:
    /// A helper, in a process group of its own, so that Ctrl-C reaches only the launcher. It is killed with
    /// this object, and by the kernel if the launcher dies, even while it is stopped. `inherited` is a
    /// descriptor that it keeps.
    explicit Process(const Command& command, int inherited = -1);
    /// A user's job, which keeps our input, terminal and process group, and outlives us.
    Process(const Command& command, const JobSetup& setup);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    pid_t id() const { return id_; }

    /// For a helper. Returns when every thread has stopped.
    void stop();
    void resume();

    /// The wait status, if the process ends within that time.
    std::optional<int> wait(double ms);

    /// What a helper wrote to standard output and error.
    std::string output() const;
    /// The last lines of that, indented, after a newline; empty if there are none.
    std::string last_words(std::size_t lines) const;

private:
    /// `prepare` runs in the child, between fork and exec.
    void start(const Command& command, const std::function<void()>& prepare);

    bool is_helper_;
    FileHandle log_;
    pid_t id_ = -1;
    bool stopped_ = false;
};

/// As a shell gives it.
int shell_status(int wait_status);

/// "exited with status 2", "was killed by signal 11 (Segmentation fault)"
std::string describe_ending(int wait_status);

/// Throws MeasurementError, with the end of the output, unless the command succeeded.
void check_ending(int wait_status, const Command& command, const std::string& purpose,
                  std::string_view output);

/// Runs a command to its end, and gives its output. Throws MeasurementError, with the end of that, if it
/// fails.
std::string run_to_end(const Command& command, const std::string& purpose,
                       std::optional<double> timeout_ms = {});

}  // namespace backlash::experiments
