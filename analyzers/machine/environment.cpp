#include "analyzers/machine/environment.hpp"

#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/gaps/causes/causes.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {

std::vector<Finding> check_setting(const Context& context) {
    using Of = seen::DebugBuild::Of;
    std::vector<Finding> findings;
    const Hello& worker = context.worker;
    const Machine& machine = context.machine;
    if (worker.library.optimised == false) {
        findings.push_back(
            note_on(gap_cause::debug_build, seen::DebugBuild{Of::library, worker.library.path}));
    }
    if (worker.optimised == false) {
        findings.push_back(note_on(gap_cause::debug_build, seen::DebugBuild{Of::worker}));
    }
    if (context.threads > std::ssize(machine.cpus)) {
        findings.push_back(note_on(causes::oversubscription.name,
                                   seen::TooManyThreads{context.threads, machine.cpus.size()}));
    }
    if (machine.cpu_quota && context.threads > *machine.cpu_quota) {
        findings.push_back(note_on(causes::quota.name, seen::OverQuota{context.threads, *machine.cpu_quota}));
    }
    if (worker.openmp.size() > 1) {
        findings.push_back(note_on(causes::oversubscription.name, seen::SeveralRuntimes{worker.openmp}));
    }
    return findings;
}

void note_emulation(const std::vector<CaseReport>& cases, Report& report) {
    const std::string isa = report.context.worker.value_or(Hello{}).library.isa.value_or("");
    const auto is_in_bf16 = [](const CaseReport& entry) {
        const auto names_it = [](const std::string& option) {
            return (option.starts_with("dt=") || option.starts_with("cfg=")) && contains(option, "bf16");
        };
        return !entry.passes.empty() && std::ranges::any_of(split(entry.id, ','), names_it);
    };
    if (emulates_bf16(isa) && std::ranges::any_of(cases, is_in_bf16)) {
        report.findings.push_back({.summary = {seen::EmulatedBf16{isa}}});
    }
}

}  // namespace backlash::analyzers
