#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/fields.hpp"
#include "base/files.hpp"

namespace backlash::experiments {

/// Changes to our own environment; a variable without a value is unset.
using Environment = Named<std::optional<std::string>>;

/// Before what our own environment has in that list of paths.
void put_first(Environment& environment, const char* variable, const std::string& value);

/// A program to start. No shell reads any of it.
struct Command {
    std::vector<std::string> arguments;
    Environment environment;
    std::string folder;  // to run in; empty for ours
};

/// A command's arguments and its whole environment, as exec takes them.
class ExecArguments {
public:
    explicit ExecArguments(const Command& command);
    ExecArguments(const ExecArguments&) = delete;
    ExecArguments& operator=(const ExecArguments&) = delete;

    const std::vector<char*>& argv() const { return argv_; }
    const std::vector<char*>& envp() const { return envp_; }

private:
    std::vector<std::string> arguments_;
    std::vector<std::string> environment_;
    std::vector<char*> argv_;
    std::vector<char*> envp_;
};

/// A child in a process group of its own, so that Ctrl-C reaches only the launcher. It is killed with this
/// object, and by the kernel if the launcher dies, even while it is stopped.
class Process {
public:
    /// `inherited` is a descriptor that the child keeps. Throws MeasurementError if it cannot be started.
    explicit Process(const Command& command, int inherited = -1);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    pid_t id() const { return id_; }

    /// Returns when every thread has stopped.
    void stop();
    void resume();

    /// The wait status, if the process ends within that time.
    std::optional<int> wait(double ms);

    /// What it wrote to standard output and error.
    std::string output() const;
    /// The last lines of that, indented, after a newline; empty if there are none.
    std::string last_words(std::size_t lines) const;

private:
    FileHandle log_;
    pid_t id_ = -1;
    bool stopped_ = false;
};

/// "exited with status 2", "was killed by signal 11 (Segmentation fault)"
std::string describe_ending(int wait_status);

/// Runs a command to its end, and gives its output. Throws MeasurementError, with the end of that, if it
/// fails.
std::string run_to_end(const Command& command, const std::string& purpose,
                       std::optional<double> timeout_ms = {});

}  // namespace backlash::experiments
