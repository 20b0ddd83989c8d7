#include "analyzers/machine/environment.hpp"

#include <fmt/core.h>

#include "base/figures.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {

Finding environment_finding(Suspect suspect, std::string summary, std::string advice) {
    const Cause cause{suspect, Status::suspected, summary};
    return {.kind = FindingKind::environment,
            .summary = std::move(summary),
            .causes = {cause},
            .advice = std::move(advice)};
}

std::vector<Finding> check_setting(const Context& context) {
    std::vector<Finding> findings;
    const auto add = [&](Suspect suspect, std::string summary, std::string advice) {
        findings.push_back(environment_finding(suspect, std::move(summary), std::move(advice)));
    };
    const Hello& worker = context.worker;
    const Machine& machine = context.machine;
    if (worker.library.optimised == false) {
        add(Suspect::debug_build,
            fmt::format("this is a debug build: {} was compiled without optimisation", worker.library.path),
            "build it with -DCMAKE_BUILD_TYPE=Release before you trust any time");
    }
    if (worker.optimised == false) {
        add(Suspect::debug_build, "this is a debug build: the worker was compiled without optimisation",
            "build it with -DCMAKE_BUILD_TYPE=Release before you trust any time");
    }
    if (context.threads > std::ssize(machine.cpus)) {
        add(Suspect::oversubscription,
            fmt::format("{} threads share {}", context.threads, counted(machine.cpus.size(), "CPU")),
            fmt::format("use --threads {} or fewer", machine.cpus.size()));
    }
    if (machine.cpu_quota && context.threads > *machine.cpu_quota) {
        add(Suspect::quota,
            fmt::format("the cgroup allows {} CPUs' worth of time for {}, which it will throttle",
                        figure(*machine.cpu_quota),
                        counted(static_cast<std::size_t>(context.threads), "thread")),
            "use fewer threads, or raise the container's CPU limit");
    }
    if (worker.openmp.size() > 1) {
        add(Suspect::oversubscription,
            "two OpenMP runtimes are loaded, each with its own threads: " + listed(worker.openmp),
            "build oneDNN and backlash with the same compiler, and preload no other runtime");
    }
    return findings;
}

Finding contention_finding(double waiting, const std::string& during) {
    return environment_finding(
        Suspect::contention,
        fmt::format("threads waited for a CPU {} of the time {}, so times are too high", percent(waiting),
                    during),
        "stop the other work, or keep clear of it with taskset");
}

}  // namespace backlash::analyzers
