// What `doctor` concludes.

#include <set>

#include "analyzers/analysis.hpp"
#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/gaps/gaps.hpp"
#include "analyzers/machine/environment.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {
namespace {

constexpr double most_noise = 0.05;
constexpr double slow_quantile = 0.95;
constexpr double costly_denormals = 1.25;

Health health_of(const Checkup& checkup) {
    const Series& ms = checkup.fixed_work.ms;
    return {.probe = checkup.probe,
            .kernel_ms = stats::median(ms),
            .noise = stats::relative_spread(ms),
            .slowest = stats::quantile(ms, slow_quantile) / stats::median(ms),
            .waiting = checkup.waiting,
            .denormal_cost =
                stats::paired_ratio(checkup.denormals.at("denormal").ms, checkup.denormals.at("normal").ms)};
}

void check_timing(const Health& health, std::vector<Finding>& findings) {
    if (is_disturbed(health.waiting)) {
        findings.push_back(note_on(causes::contention.name, seen::KeptWaiting{*health.waiting}));
    } else if (health.noise > most_noise) {
        findings.push_back({.summary = {seen::Noise{health.noise}}});
    }
    if (const Ratio& cost = *health.denormal_cost; cost.low.value_or(0) >= costly_denormals) {
        findings.push_back(
            {.summary = {seen::DenormalCost{cost}}, .causes = {{causes::denormals.name, Status::confirmed}}});
    }
}

void check_counters(const ProbeReading& probe, std::vector<Finding>& findings) {
    using Of = seen::NoCounters::Of;
    if (const std::string* reason = probe.absent.find("task_clock_ms")) {
        findings.push_back({.summary = {seen::NoCounters{Of::any_kind, *reason}}});
    } else if (const std::string* no_cycles = probe.absent.find("cycles")) {
        findings.push_back({.summary = {seen::NoCounters{Of::hardware, *no_cycles}}});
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
    if (!cores.empty() && cores.size() < probe.threads.size() &&
        probe.threads.size() <= context.machine.cpus.size()) {
        findings.push_back(
            note_on(causes::affinity.name, seen::SharedCores{probe.threads.size(), cores.size()}));
    }
    if (nodes.size() > 1) findings.push_back(note_on(causes::affinity.name, seen::NumaNodes{nodes.size()}));
    if (kinds.size() > 1) {
        findings.push_back(note_on(causes::affinity.name, seen::SettingRemark::mixed_cores));
    }
}

}  // namespace

void analyse_checkup(const Record& record, Report& report) {
    const auto* checkup = record.first<Checkup>();
    const auto* context = record.first<Context>();
    if (checkup == nullptr || context == nullptr) return;
    const Health health = health_of(*checkup);
    report.result = DoctorResult{health};
    if (!context->machine.is_made_up) check_placement(*context, checkup->probe, report.findings);
    if (const auto& governor = context->machine.governor; governor && *governor != "performance") {
        report.findings.push_back(note_on(causes::frequency.name, seen::Governor{*governor}));
    }
    check_timing(health, report.findings);
    check_counters(checkup->probe, report.findings);
}

}  // namespace backlash::analyzers
