#pragma once

#include "experiments/isolation/private_view.hpp"
#include "experiments/process/process.hpp"

namespace backlash::experiments {

/// A process that ends with this object, with all that descend from it. A keeper adopts those, and kills them
/// and discards their private files even if backlash itself is killed.
class KeptProcess {
public:
    /// `command` is asked in the new process, just before it starts. `view` is null for the user's own files.
    /// Throws InputError if there is no such program, and Unsupported if the kernel refuses the view.
    KeptProcess(const std::function<Command()>& command, const PrivateView* view, const JobSetup& setup);
    KeptProcess(const KeptProcess&) = delete;
    KeptProcess& operator=(const KeptProcess&) = delete;
    ~KeptProcess() { dismiss_keeper(); }

    pid_t id() const { return id_; }
    /// Itself while it lasts, and those that descend from it.
    std::vector<pid_t> family() const;

    /// For poll. Once it is readable, `await_ending` does not wait.
    int descriptor() const { return line_.number(); }
    /// Gives its wait status.
    int await_ending() const;

    /// Lets no handler save anything.
    void kill_all() const;

private:
    std::optional<int> hear_from_keeper() const;
    void dismiss_keeper();

    FileHandle line_;
    pid_t keeper_ = -1;
    pid_t id_ = -1;
};

/// As `run_to_end`, for a command whose children must not outlive us.
void run_with_keeper(const Command& command, const std::string& purpose);

}  // namespace backlash::experiments
