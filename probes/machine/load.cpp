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

SystemWatch::SystemWatch(std::vector<int> cpus, fs::path root, pid_t process)
    : cpus_(std::move(cpus)),
      root_(std::move(root)),
      cgroups_(cgroup_folders(root_, "cpu", process)),
      thermometer_(find_thermometer(root_)),
      totals_ms_(read_totals_ms()) {}

/// The mean over the CPUs.
std::optional<double> SystemWatch::stolen_ms() const {
    constexpr std::size_t steal_column = 8;
    std::optional<double> ticks;
    for (const std::string& line : words(try_read(root_ / "proc/stat").value_or(""), "\n")) {
        if (!line.starts_with("cpu")) break;
        const std::vector<std::string> columns = words(line);
        const auto cpu = to_integer(columns.front().substr(3));
        if (!cpu || std::ranges::count(cpus_, *cpu) == 0 || columns.size() <= steal_column) continue;
        ticks = ticks.value_or(0) + to_number(columns[steal_column]).value_or(0);
    }
    return divided(ticks, static_cast<double>(sysconf(_SC_CLK_TCK) * std::ssize(cpus_)) / 1000);
}

/// The kernel sums it over the CPUs.
std::optional<double> SystemWatch::throttled_ms() const {
    std::optional<double> most;
    for (const fs::path& folder : cgroups_) {
        const auto ms = divided(number_after(folder / "cpu.stat", "throttled_usec"), 1e3);
        most = std::max(most, ms ? ms : divided(number_after(folder / "cpu.stat", "throttled_time"), 1e6));
    }
    return divided(most, static_cast<double>(cpus_.size()));
}

std::optional<double> SystemWatch::megahertz() const {
    double sum = 0;
    for (const int cpu : cpus_) {
        const auto kilohertz =
            number_in(root_ / fmt::format("sys/devices/system/cpu/cpu{}/cpufreq/scaling_cur_freq", cpu));
        if (!kilohertz) return std::nullopt;
        sum += *kilohertz;
    }
    return rounded(sum / 1000 / static_cast<double>(cpus_.size()));
}

SystemSample SystemWatch::read_totals_ms() const {
    return {stolen_ms(), throttled_ms(), divided(number_after(root_ / "proc/pressure/cpu", "total"), 1e3),
            divided(number_after(root_ / "proc/pressure/memory", "total"), 1e3)};
}

SystemSample SystemWatch::sample(double elapsed_ms) {
    const SystemSample before = std::exchange(totals_ms_, read_totals_ms());
    SystemSample sample{.megahertz = megahertz()};
    if (thermometer_) sample.celsius = divided(number_in(*thermometer_), 1000);
    for (const auto total : {&SystemSample::steal, &SystemSample::throttled, &SystemSample::cpu_pressure,
                             &SystemSample::memory_pressure}) {
        if (!(before.*total) || !(totals_ms_.*total)) continue;
        sample.*total = rounded(std::clamp((*(totals_ms_.*total) - *(before.*total)) / elapsed_ms, 0.0, 1.0));
    }
    return sample;
}

}  // namespace backlash::probes
