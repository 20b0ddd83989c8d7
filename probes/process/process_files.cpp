#include "probes/process/process_files.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <filesystem>

#include "base/files.hpp"
#include "base/text.hpp"
#include "probes/machine/kernel_files.hpp"

namespace backlash::probes {
namespace {

std::string thread_file(pid_t process, pid_t thread, const char* name) {
    return try_read(fmt::format("/proc/{}/task/{}/{}", process, thread, name)).value_or("");
}

struct Scheduling {
    double running_seconds;
    double waiting_seconds;
};

/// Nothing on a kernel without scheduler statistics.
std::optional<Scheduling> read_scheduling(pid_t process, pid_t thread) {
    const std::vector<std::string> nanoseconds = words(thread_file(process, thread, "schedstat"));
    if (nanoseconds.size() < 2) return std::nullopt;
    return Scheduling{to_number(nanoseconds[0]).value_or(0) / 1e9,
                      to_number(nanoseconds[1]).value_or(0) / 1e9};
}

}  // namespace

// Wheels add a hash to the name, as in libgomp-a34b3233.so.1.
bool is_openmp_runtime(std::string_view path) {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    return is_one_of(name.substr(0, name.find_first_of(".-")), {"libgomp", "libiomp5", "libomp"});
}

std::vector<pid_t> threads_of(pid_t process) {
    std::vector<pid_t> threads;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(fmt::format("/proc/{}/task", process), error), end;
         !error && entry != end; entry.increment(error)) {
        threads.push_back(static_cast<pid_t>(to_integer(entry->path().filename().string()).value_or(0)));
    }
    return threads;
}

std::vector<pid_t> children_of(pid_t process, pid_t thread) {
    std::vector<pid_t> children;
    for (const std::string& id : words(thread_file(process, thread, "children"))) {
        children.push_back(static_cast<pid_t>(to_integer(id).value_or(0)));
    }
    return children;
}

std::vector<pid_t> with_descendants(pid_t process) {
    std::vector<pid_t> all{process};
    for (std::size_t next = 0; next < all.size(); ++next) {
        for (const pid_t thread : threads_of(all[next])) {
            std::ranges::copy(children_of(all[next], thread), std::back_inserter(all));
        }
    }
    return all;
}

std::optional<ThreadFacts> read_thread(pid_t process, pid_t thread) {
    // The name may hold anything, so the fields are counted from its last bracket. It is the second in
    // proc(5).
    const std::string status = thread_file(process, thread, "stat");
    const std::size_t name_start = status.find('(') + 1;
    const std::size_t name_end = status.rfind(')');
    const std::vector<std::string> fields = words(status.substr(name_end + 1));
    if (fields.size() < 37 || fields.front() == "Z" || fields.front() == "X") return std::nullopt;
    const auto field = [&](std::size_t number) { return to_number(fields[number - 3]).value_or(0); };
    constexpr std::uint64_t forked_without_exec = 0x40;  // PF_FORKNOEXEC

    ThreadFacts facts{.name = status.substr(name_start, name_end - name_start),
                      .running_seconds = (field(14) + field(15)) / static_cast<double>(sysconf(_SC_CLK_TCK)),
                      .system_seconds = field(15) / static_cast<double>(sysconf(_SC_CLK_TCK)),
                      .minor_faults = field(10),
                      .major_faults = field(12),
                      .cpu = static_cast<int>(field(39)),
                      .allowed_cpus = cpus_allowed_to(thread),
                      .is_fork = (static_cast<std::uint64_t>(field(9)) & forked_without_exec) != 0};
    if (const auto scheduling = read_scheduling(process, thread)) {
        facts.running_seconds = scheduling->running_seconds;
        facts.waiting_seconds = scheduling->waiting_seconds;
    }
    return facts;
}

std::vector<int> cpus_allowed_to(pid_t thread) {
    std::array<cpu_set_t, 8> mask{};
    if (sched_getaffinity(thread, sizeof mask, mask.data()) != 0) return {};
    std::vector<int> cpus;
    const int count = CPU_COUNT_S(sizeof mask, mask.data());
    for (int cpu = 0; std::ssize(cpus) < count; ++cpu) {
        if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
    }
    return cpus;
}

std::optional<double> migrations_of(pid_t process, pid_t thread) {
    return number_after(fmt::format("/proc/{}/task/{}/sched", process, thread), "se.nr_migrations");
}

std::map<pid_t, double> WaitTimer::waited_ms() const {
    std::map<pid_t, double> ms;
    for (const pid_t thread : threads_of(process_)) {
        const auto scheduling = read_scheduling(process_, thread);
        if (scheduling) ms[thread] = 1000 * scheduling->waiting_seconds;
    }
    // A script may have left the work to a child.
    for (const pid_t child : children_of(process_, process_)) ms.merge(WaitTimer(child).before_);
    return ms;
}

std::vector<double> WaitTimer::waits_ms() const {
    std::vector<double> waits;
    for (const auto& [thread, ms] : waited_ms()) {
        waits.push_back(ms - (before_.contains(thread) ? before_.at(thread) : 0));
    }
    return waits;
}

double WaitTimer::total_ms() const {
    double total = 0;
    for (const double ms : waits_ms()) total += ms > waking_ms ? ms : 0;
    return total;
}

std::optional<double> WaitTimer::share_of(double active_ms, double turns) const {
    const std::vector<double> waits = waits_ms();
    if (waits.empty() || active_ms == 0) return std::nullopt;
    return std::clamp((std::ranges::max(waits) - turns * waking_ms) / active_ms, 0.0, 1.0);
}

void allow_all_descriptors() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

std::optional<double> cpu_seconds(pid_t process) {
    clockid_t clock{};
    timespec used{};
    if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &used) != 0) return std::nullopt;
    return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
}

std::optional<double> resident_memory(pid_t process, FilePages files) {
    const std::vector<std::string> pages =
        words(try_read(fmt::format("/proc/{}/statm", process)).value_or(""));
    if (pages.size() < 3) return std::nullopt;
    const double left_out = files == FilePages::left_out ? to_number(pages[2]).value_or(0) : 0;
    return (to_number(pages[1]).value_or(0) - left_out) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

std::optional<double> private_memory(pid_t process) {
    const auto kibibytes = number_after(fmt::format("/proc/{}/smaps_rollup", process), "Private_Dirty");
    return kibibytes ? std::optional(*kibibytes * 1024) : std::nullopt;
}

Footprint footprint_of(pid_t process) {
    Footprint sum{resident_memory(process, FilePages::left_out).value_or(0),
                  1024 * number_after(fmt::format("/proc/{}/status", process), "VmHWM").value_or(0)};
    for (const pid_t child : children_of(process, process)) {
        const Footprint own = footprint_of(child);
        sum.resident_bytes += own.resident_bytes;
        sum.peak_bytes += own.peak_bytes;
    }
    return sum;
}

std::vector<std::string> openmp_runtimes_in(pid_t process) {
    std::vector<std::string> paths;
    for (const std::string& line :
         words(try_read(fmt::format("/proc/{}/maps", process)).value_or(""), "\n")) {
        if (!contains(line, "omp")) continue;
        const std::string path = line.substr(std::min(line.find('/'), line.size()));
        if (is_openmp_runtime(path) && !is_one_of(path, paths)) paths.push_back(path);
    }
    std::ranges::sort(paths);
    return paths;
}

std::vector<std::string> command_of(pid_t process) {
    return words(try_read(fmt::format("/proc/{}/cmdline", process)).value_or(""), std::string_view("\0", 1));
}

}  // namespace backlash::probes
