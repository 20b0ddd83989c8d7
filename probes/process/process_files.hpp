#pragma once

// What Linux says about a process, this one or another. It may end at any moment, and then these give
// nothing.

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace backlash::probes {

struct ThreadFacts {
    std::string name;
    double running_seconds = 0;
    double system_seconds = 0;
    std::optional<double> waiting_seconds;  // ready to run, and without a CPU
    double minor_faults = 0;
    double major_faults = 0;
    int cpu = 0;
    std::vector<int> allowed_cpus;
    bool is_fork = false;  // of a first thread: its process has run no program of its own
};

std::vector<pid_t> threads_of(pid_t process);
std::vector<pid_t> children_of(pid_t process, pid_t thread);
/// It comes first.
std::vector<pid_t> with_descendants(pid_t process);
std::optional<ThreadFacts> read_thread(pid_t process, pid_t thread);
std::vector<int> cpus_allowed_to(pid_t thread);
/// Apart from the other facts, since its file is much longer.
std::optional<double> migrations_of(pid_t process, pid_t thread);

/// Times how long the threads of a process wait for a CPU, from now on, without the moment that each takes to
/// wake. Those that end, as OpenMP's do when a team is smaller, take their waits with them.
class WaitTimer {
public:
    explicit WaitTimer(pid_t process) : process_(process), before_(waited_ms()) {}

    /// The largest share of `active_ms`, in so many turns, that any thread waited.
    std::optional<double> share_of(double active_ms, double turns) const;
    double total_ms() const;

private:
    static constexpr double waking_ms = 0.1;

    std::map<pid_t, double> waited_ms() const;
    std::vector<double> waits_ms() const;

    pid_t process_;
    std::map<pid_t, double> before_;
};

/// Raises the soft limit to the hard one. Counters and samplers take some for each thread.
void allow_all_descriptors();

/// The CPU time that a process has used, over all its threads. 0 is this process.
std::optional<double> cpu_seconds(pid_t process);

/// A job that reads its data through mmap gains the pages of files for ever.
enum class FilePages { counted, left_out };

std::optional<double> resident_memory(pid_t process, FilePages files = FilePages::counted);
/// The part of that, without files, which no other process has. The kernel walks every page for it.
std::optional<double> private_memory(pid_t process);

struct Footprint {
    double resident_bytes = 0;  // without the pages of files
    double peak_bytes = 0;      // with them
};

/// With all that descend from it, since a script may have left the work to a child.
Footprint footprint_of(pid_t process);

bool is_openmp_runtime(std::string_view path);
std::vector<std::string> openmp_runtimes_in(pid_t process);
std::vector<std::string> command_of(pid_t process);

}  // namespace backlash::probes
