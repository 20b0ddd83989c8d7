#include "probes/machine/system.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "probes/machine/kernel_files.hpp"

namespace backlash::probes {
namespace {

namespace fs = std::filesystem;

constexpr double kibibyte = 1024;

void lower_to(std::optional<double>& bound, double value) {
    bound = std::min(bound.value_or(value), value);
}

std::optional<double> cgroup_headroom(const fs::path& folder) {
    const bool is_version_2 = number_in(folder / "memory.max").has_value();
    const auto limit = number_in(folder / (is_version_2 ? "memory.max" : "memory.limit_in_bytes"));
    if (!limit) return std::nullopt;
    double used = number_in(folder / (is_version_2 ? "memory.current" : "memory.usage_in_bytes")).value_or(0);
    // The page cache counts as used, and is given up on demand.
    for (const std::string list : {"inactive_file", "active_file"}) {
        used -= number_after(folder / "memory.stat", is_version_2 ? list : "total_" + list).value_or(0);
    }
    return *limit - std::max(used, 0.0);
}

/// For files such as "always [madvise] never".
std::optional<std::string> chosen_in(const fs::path& file) {
    for (const std::string& word : words(try_read(file).value_or(""))) {
        if (word.starts_with('[')) return word.substr(1, word.size() - 2);
    }
    return std::nullopt;
}

}  // namespace

Machine describe_machine(const Topology& topology) {
    utsname names{};
    uname(&names);
    Machine machine{.processor = topology.processor(),
                    .system = fmt::format("{} {} {}", names.sysname, names.release, names.machine),
                    .cpus = topology.cpus(),
                    .cpu_quota = cpu_quota(),
                    .core_cache_bytes = topology.core_cache_bytes(),
                    .shared_cache_bytes = topology.shared_cache_bytes(),
                    .available_bytes = available_memory(),
                    .huge_pages = chosen_in("/sys/kernel/mm/transparent_hugepage/enabled"),
                    .is_made_up = !topology.is_this_machine()};
    const int cpu = machine.cpus.front().number;
    if (const auto governor =
            try_read(fmt::format("/sys/devices/system/cpu/cpu{}/cpufreq/scaling_governor", cpu))) {
        machine.governor = trimmed(*governor);
    }
    return machine;
}

std::optional<double> cpu_quota(const fs::path& root, pid_t process) {
    std::optional<double> tightest;
    const auto consider = [&](std::optional<double> quota, std::optional<double> period) {
        if (quota.value_or(0) > 0 && period.value_or(0) > 0) lower_to(tightest, *quota / *period);
    };
    for (const fs::path& folder : cgroup_folders(root, "cpu", process)) {
        consider(number_in(folder / "cpu.max"), number_in(folder / "cpu.max", 1));
        consider(number_in(folder / "cpu.cfs_quota_us"), number_in(folder / "cpu.cfs_period_us"));
    }
    return tightest;
}

std::optional<double> available_memory(const fs::path& root) {
    std::optional<double> least;
    if (const auto free = number_after(root / "proc/meminfo", "MemAvailable")) {
        lower_to(least, *free * kibibyte);
    }
    for (const fs::path& folder : cgroup_folders(root, "memory")) {
        if (const auto headroom = cgroup_headroom(folder)) lower_to(least, *headroom);
    }
    if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
        const double mapped = number_after(root / "proc/self/status", "VmSize").value_or(0) * kibibyte;
        lower_to(least, static_cast<double>(limit.rlim_cur) - mapped);
    }
    return least;
}

}  // namespace backlash::probes
