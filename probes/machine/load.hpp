#pragma once

// What else the machine does to a job while it runs.

#include <sys/types.h>

#include <filesystem>

#include "records/samples/soak.hpp"

namespace backlash::probes {

class SystemWatch {
public:
    /// `root` is where /proc and /sys are. The cgroup is that of `process`, or ours.
    explicit SystemWatch(std::vector<int> cpus, std::filesystem::path root = "/", pid_t process = 0);

    /// For the time since the last call, which was `elapsed_ms` ago.
    SystemSample sample(double elapsed_ms);

private:
    SystemSample read_totals_ms() const;
    std::optional<double> stolen_ms() const;
    std::optional<double> throttled_ms() const;
    std::optional<double> megahertz() const;

    std::vector<int> cpus_;
    std::filesystem::path root_;
    std::vector<std::filesystem::path> cgroups_;
    std::optional<std::filesystem::path> thermometer_;
    SystemSample totals_ms_;
};

}  // namespace backlash::probes
