#include "analyzers/machine/environment.hpp"

#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/gaps/causes/causes.hpp"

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

}  // namespace backlash::analyzers
