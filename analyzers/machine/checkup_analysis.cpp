// What `doctor` concludes.

#include <fmt/core.h>

#include <set>

#include "analyzers/analysis.hpp"
#include "analyzers/gaps/gaps.hpp"
#include "analyzers/machine/environment.hpp"
#include "base/figures.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {
namespace {

constexpr double most_noise = 0.05;
constexpr double costly_denormals = 1.25;

Health health_of(const Checkup& checkup) {
    const Series& ms = checkup.fixed_work.ms;
    return {.probe = checkup.probe,
            .kernel_ms = stats::median(ms),
            .noise = stats::relative_spread(ms),
            .slowest = stats::quantile(ms, 0.95) / stats::median(ms),
            .waiting = checkup.waiting,
            .denormal_cost =
                stats::paired_ratio(checkup.denormals.at("denormal").ms, checkup.denormals.at("normal").ms)};
}

void check_timing(const Health& health, std::vector<Finding>& findings) {
    if (is_disturbed(health.waiting)) {
        findings.push_back(contention_finding(*health.waiting, "during the check"));
    } else if (health.noise > most_noise) {
        findings.push_back(
            {.summary =
                 fmt::format("the same work varies by {} from one sample to the next", percent(health.noise)),
             .advice = "trust ratios from one backlash run, which are paired, and not times from two runs"});
    }
    if (const Ratio& cost = *health.denormal_cost; cost.low.value_or(0) >= costly_denormals) {
        const std::string summary = fmt::format("denormals make an Adam update {} slower {} on this CPU",
                                                times(cost.ratio), bounds(*cost.low, *cost.high));
        findings.push_back({.summary = summary,
                            .causes = {{Suspect::denormals, Status::confirmed, summary}},
                            .advice = "set flush-to-zero and denormals-are-zero on every thread of a "
                                      "training job, before it starts others"});
    }
}

void check_counters(const ProbeReading& probe, std::vector<Finding>& findings) {
    if (const std::string* reason = probe.absent.find("task_clock_ms")) {
        findings.push_back(
            {.summary = "no counter can be read: " + *reason,
             .advice = "times and verdicts do not need counters; papi_component_avail tells more"});
    } else if (const std::string* no_cycles = probe.absent.find("cycles")) {
        findings.push_back({.summary = "cycles, instructions and misses cannot be counted: " + *no_cycles,
                            .advice = "times and verdicts do not need them; for IPC, use bare metal or "
                                      "expose the PMU to this machine"});
    }
}

void check_placement(const Context& context, const ProbeReading& probe, std::vector<Finding>& findings) {
    std::set<int> cores;
    std::set<int> nodes;
    std::set<int> kinds;
    for (const ThreadReading& thread : probe.threads) {
        for (const Cpu& cpu : context.machine.cpus) {
            if (cpu.number != thread.cpu) continue;
            cores.insert(cpu.core);
            nodes.insert(cpu.numa_node);
            kinds.insert(cpu.kind);
        }
    }
    const auto add = [&](std::string summary, std::string advice) {
        findings.push_back(environment_finding(Suspect::affinity, std::move(summary), std::move(advice)));
    };
    if (!cores.empty() && cores.size() < probe.threads.size() &&
        probe.threads.size() <= context.machine.cpus.size()) {
        add(fmt::format("{} threads ran on {}", probe.threads.size(), counted(cores.size(), "core")),
            "use one thread to a core: leave out --threads and --no-pin, and unset OMP_NUM_THREADS and "
            "OMP_PLACES");
    }
    if (nodes.size() > 1) {
        add(fmt::format("the threads span {} NUMA nodes, so some memory is far from them", nodes.size()),
            "for steadier figures, stay on one node with numactl --cpunodebind=0 --membind=0");
    }
    if (kinds.size() > 1) {
        add("the threads run on faster and slower cores, and a kernel waits for its slowest thread",
            "set --threads to the number of fast cores, which are used first");
    }
}

}  // namespace

void analyse_checkup(const Record& record, Report& report) {
    const auto* checkup = record.first<Checkup>();
    const auto* context = record.first<Context>();
    if (checkup == nullptr || context == nullptr) {
        report.summary = "The check was cut short.";
        return;
    }
    report.health = health_of(*checkup);
    check_placement(*context, checkup->probe, report.findings);
    if (const auto& governor = context->machine.governor; governor && *governor != "performance") {
        report.findings.push_back(environment_finding(
            Suspect::frequency, fmt::format("the CPU's frequency follows the '{}' governor", *governor),
            "for steadier figures, run cpupower frequency-set -g performance"));
    }
    check_timing(*report.health, report.findings);
    check_counters(checkup->probe, report.findings);
    report.summary = report.findings.empty() ? "This machine is fit to measure on."
                                             : fmt::format("backlash can measure here; {} to know about.",
                                                           counted(report.findings.size(), "thing"));
}

}  // namespace backlash::analyzers
