#pragma once

// What else the machine does to a job while it runs.

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <set>

#include "records/samples/soak.hpp"

namespace backlash::probes {

class SystemWatch {
public:
    /// `root` is where /proc and /sys are. The cgroup is that of `process`, or ours.
    explicit SystemWatch(std::filesystem::path root = "/", pid_t process = 0);

    /// For the time since the last call, which was `elapsed_ms` ago. `cpus` are those that the job's busy
    /// threads are on: the idle CPUs of a large host lose nothing, and would water its losses down.
    SystemSample sample(double elapsed_ms, const std::set<int>& cpus);

private:
    struct Totals {
        std::map<int, double> stolen_ms;
        SystemSample ms;
    };

    Totals read_totals() const;
    std::map<int, double> stolen_ms() const;
    std::optional<double> throttled_ms() const;
    std::optional<double> stalled_ms(const std::string& resource) const;
    std::optional<double> megahertz(const std::set<int>& cpus) const;

    std::filesystem::path root_;
    std::vector<std::filesystem::path> cgroups_;
    std::optional<std::filesystem::path> thermometer_;
    Totals totals_;
};

}  // namespace backlash::probes
