#include "probes/machine/placement.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <set>
#include <tuple>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace backlash::probes {
namespace {

constexpr int most_threads = 4096;

std::string setting(const char* variable) {
    const char* value = std::getenv(variable);
    return trimmed(value != nullptr ? value : "");
}

}  // namespace

std::vector<int> pinning_order(const std::vector<Cpu>& cpus) {
    std::map<int, int> seen_on_core;
    std::set<std::tuple<int, int, int, int>> ranked;
    for (const Cpu& cpu : cpus) ranked.emplace(seen_on_core[cpu.core]++, -cpu.kind, cpu.core, cpu.number);
    std::vector<int> order;
    order.reserve(ranked.size());
    for (const auto& [sibling, slowness, core, number] : ranked) order.push_back(number);
    return order;
}

int default_thread_count(const Machine& machine) {
    std::set<int> cores;
    for (const Cpu& cpu : machine.cpus) cores.insert(cpu.core);
    const auto count = static_cast<double>(cores.size());
    // Rounded down: a thread that the quota covers only in part gets all of them throttled.
    return std::max(static_cast<int>(std::min(count, std::floor(machine.cpu_quota.value_or(count)))), 1);
}

int parse_thread_count(const std::string& source, const std::string& text) {
    const auto count = to_integer(text);
    if (!count || *count < 1 || *count > most_threads) {
        throw InputError("{} must be a whole number from 1 to {}, not '{}'", source, most_threads, text);
    }
    return static_cast<int>(*count);
}

Placement choose_placement(const Machine& machine, std::optional<int> threads, bool pin) {
    // After a comma, the variable speaks of nested teams.
    if (const std::string count = setting("OMP_NUM_THREADS"); !threads && !count.empty()) {
        threads = parse_thread_count("OMP_NUM_THREADS", split(count, ',').front());
    }
    Placement placement{.threads = threads.value_or(default_thread_count(machine))};
    // Only LLVM's and Intel's runtimes read the last.
    const bool has_kmp =
        contains(setting("LD_PRELOAD"), "libomp") || contains(setting("LD_PRELOAD"), "libiomp");
    const bool user_binds = !(setting("OMP_PROC_BIND") + setting("OMP_PLACES") +
                              setting("GOMP_CPU_AFFINITY") + (has_kmp ? setting("KMP_AFFINITY") : ""))
                                 .empty();
    if (pin && !user_binds && placement.threads <= std::ssize(machine.cpus)) {
        placement.pinned_to = pinning_order(machine.cpus);
        placement.pinned_to.resize(static_cast<std::size_t>(placement.threads));
    }
    return placement;
}

}  // namespace backlash::probes
