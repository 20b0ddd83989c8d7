#include "probes/machine/load.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/figures.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "probes/machine/kernel_files.hpp"

namespace backlash::probes {
namespace {

namespace fs = std::filesystem;

std::optional<double> divided(std::optional<double> value, double divisor) {
    return value ? std::optional(*value / divisor) : std::nullopt;
}

std::optional<fs::path> find_thermometer(const fs::path& root) {
    std::error_code absent;
    for (const fs::path& sensor : fs::directory_iterator(root / "sys/class/hwmon", absent)) {
        const std::string driver = trimmed(try_read(sensor / "name").value_or(""));
        if (is_one_of(driver, {"coretemp", "k10temp", "cpu_thermal"})) return sensor / "temp1_input";
    }
    return std::nullopt;
}

}  // namespace

SystemWatch::SystemWatch(fs::path root, pid_t process)
    : root_(std::move(root)),
      cgroups_(cgroup_folders(root_, "cpu", process)),
      thermometer_(find_thermometer(root_)),
      totals_(read_totals()) {}

std::map<int, double> SystemWatch::stolen_ms() const {
    constexpr std::size_t steal_column = 8;
    const double tick_ms = 1000 / static_cast<double>(sysconf(_SC_CLK_TCK));
    std::map<int, double> by_cpu;
    for (const std::string& line : words(try_read(root_ / "proc/stat").value_or(""), "\n")) {
        if (!line.starts_with("cpu")) break;
        const std::vector<std::string> columns = words(line);
        const auto cpu = to_integer(columns.front().substr(3));
        if (!cpu || columns.size() <= steal_column) continue;
        by_cpu[static_cast<int>(*cpu)] = tick_ms * to_number(columns[steal_column]).value_or(0);
    }
    return by_cpu;
}

/// The kernel sums it over the CPUs.
std::optional<double> SystemWatch::throttled_ms() const {
    std::optional<double> most;
    for (const fs::path& folder : cgroups_) {
        const auto ms = divided(number_after(folder / "cpu.stat", "throttled_usec"), 1e3);
        most = std::max(most, ms ? ms : divided(number_after(folder / "cpu.stat", "throttled_time"), 1e6));
    }
    return most;
}

/// Of the job's own cgroup where it has that, since the host's counts other containers too.
std::optional<double> SystemWatch::stalled_ms(const std::string& resource) const {
    for (std::size_t depth = cgroups_.size(); depth-- > 0;) {
        if (const auto own = number_after(cgroups_[depth] / (resource + ".pressure"), "total")) {
            return *own / 1e3;
        }
    }
    return divided(number_after(root_ / "proc/pressure" / resource, "total"), 1e3);
}

std::optional<double> SystemWatch::megahertz(const std::set<int>& cpus) const {
    double sum = 0;
    for (const int cpu : cpus) {
        const auto kilohertz =
            number_in(root_ / fmt::format("sys/devices/system/cpu/cpu{}/cpufreq/scaling_cur_freq", cpu));
        if (!kilohertz) return std::nullopt;
        sum += *kilohertz;
    }
    return rounded(sum / 1000 / static_cast<double>(cpus.size()));
}

SystemWatch::Totals SystemWatch::read_totals() const {
    return {stolen_ms(), {{}, throttled_ms(), stalled_ms("cpu"), stalled_ms("memory")}};
}

SystemSample SystemWatch::sample(double elapsed_ms, const std::set<int>& cpus) {
    const Totals before = std::exchange(totals_, read_totals());
    const double team_ms = elapsed_ms * static_cast<double>(cpus.size());
    const auto share = [](double ms, double of_ms) { return rounded(std::clamp(ms / of_ms, 0.0, 1.0)); };
    SystemSample sample{.megahertz = megahertz(cpus)};
    if (thermometer_) sample.celsius = divided(number_in(*thermometer_), 1000);
    for (const auto& [total, of_ms] :
         {std::pair(&SystemSample::throttled, team_ms), std::pair(&SystemSample::cpu_pressure, elapsed_ms),
          std::pair(&SystemSample::memory_pressure, elapsed_ms)}) {
        if (before.ms.*total && totals_.ms.*total) {
            sample.*total = share(*(totals_.ms.*total) - *(before.ms.*total), of_ms);
        }
    }
    std::optional<double> stolen;
    for (const int cpu : cpus) {
        if (!before.stolen_ms.contains(cpu) || !totals_.stolen_ms.contains(cpu)) continue;
        stolen = stolen.value_or(0) + totals_.stolen_ms.at(cpu) - before.stolen_ms.at(cpu);
    }
    if (stolen) sample.steal = share(*stolen, team_ms);
    return sample;
}

}  // namespace backlash::probes
