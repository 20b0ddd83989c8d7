#include <fmt/core.h>

#include "analyzers/drift/soak/suspects.hpp"
#include "analyzers/gaps/trials.hpp"
#include "base/figures.hpp"

namespace backlash::analyzers {
namespace {

std::string before_and_after(const Inquiry& inquiry, std::string_view signal) {
    const Shift& shift = inquiry.evidence.symptoms.shifts.at(signal);
    return fmt::format("{} of the time, against {} before", percent(shift.late), percent(shift.early));
}

/// Confirms a cause that makes threads wait, if the start of the run waits as well when it is replayed now.
Cause reproduced(const Inquiry& inquiry, Cause cause) {
    const SoakTrial* replay = inquiry.evidence.trial(Intervention::replay);
    const auto speedup = inquiry.evidence.speedup(Intervention::replay);
    const Shift* waiting = inquiry.evidence.symptoms.shifts.find("waiting");
    if (!speedup || waiting == nullptr || share_of(inquiry.slowdown, speedup->ratio) >= decisive_share) {
        return cause;
    }
    double waited = 0;
    for (const TurnSample& stint : replay->changed) {
        waited += stint.waiting.value_or(0) / static_cast<double>(replay->changed.size());
    }
    if (waited - waiting->early < (waiting->late - waiting->early) / 3) return cause;
    cause.status = Status::confirmed;
    cause.evidence += fmt::format(
        "; a fresh process with the early state is as slow now, and waits {} of the time", percent(waited));
    return cause;
}

Cause judge_quota(const Inquiry& inquiry) {
    if (!inquiry.evidence.symptoms.shifts.contains("throttled")) {
        return {Suspect::quota, Status::not_measurable, "the cgroup's throttling cannot be read"};
    }
    const double explained = inquiry.explained_by("throttled");
    const Cause cause{Suspect::quota, explained < negligible_share ? Status::ruled_out : Status::suspected,
                      "the cgroup was throttled " + before_and_after(inquiry, "throttled")};
    return explained >= decisive_share ? reproduced(inquiry, cause) : cause;
}

Cause judge_contention(const Inquiry& inquiry) {
    const Symptoms& symptoms = inquiry.evidence.symptoms;
    if (inquiry.explained_by("steal") >= negligible_share) {
        return {Suspect::contention, Status::suspected,
                "the host gave the CPUs to other guests " + before_and_after(inquiry, "steal")};
    }
    if (!symptoms.shifts.contains("waiting")) {
        return {Suspect::contention, Status::not_measurable, "the kernel keeps no scheduler statistics"};
    }
    const std::string waits = "a thread waited for a CPU " + before_and_after(inquiry, "waiting");
    const double explained = inquiry.explained_by("waiting");
    if (explained < negligible_share) {
        return {Suspect::contention, Status::not_measurable,
                waits + ", but others' use of cores, caches and memory does not show there"};
    }
    if ((symptoms.threads_share_cpus && symptoms.moved_threads) ||
        inquiry.explained_by("throttled") >= negligible_share) {
        return {Suspect::contention, Status::not_measurable,
                waits + ", which its affinity or the quota can account for"};
    }
    const Cause cause{Suspect::contention, Status::suspected, waits};
    return explained >= decisive_share ? reproduced(inquiry, cause) : cause;
}

Cause judge_frequency(const Inquiry& inquiry) {
    const Shift* clock = inquiry.evidence.symptoms.shifts.find("megahertz");
    if (clock == nullptr) {
        const Shift& control = inquiry.evidence.symptoms.shifts.at("arithmetic_control_ms");
        const double slower = control.late / control.early;
        return {Suspect::frequency,
                share_of(inquiry.slowdown, slower) < negligible_share ? Status::ruled_out
                                                                      : Status::not_measurable,
                "the clock cannot be read; the arithmetic control's time changed by " + change_text(slower)};
    }
    const bool fell = share_of(inquiry.slowdown, clock->early / clock->late) >= negligible_share;
    return {Suspect::frequency, fell ? Status::suspected : Status::ruled_out,
            fmt::format("the clock went from {:.0f} to {:.0f} MHz", clock->early, clock->late)};
}

Cause judge_memory_pressure(const Inquiry& inquiry) {
    if (!inquiry.evidence.symptoms.shifts.contains("memory_pressure")) {
        return {Suspect::memory_pressure, Status::not_measurable, "the kernel reports no pressure"};
    }
    return {
        Suspect::memory_pressure,
        inquiry.explained_by("memory_pressure") < negligible_share ? Status::ruled_out : Status::suspected,
        "tasks stalled for memory " + before_and_after(inquiry, "memory_pressure")};
}

}  // namespace

std::vector<Cause> judge_machine(const Inquiry& inquiry) {
    std::vector<Cause> causes{judge_contention(inquiry), judge_quota(inquiry), judge_frequency(inquiry),
                              judge_memory_pressure(inquiry)};
    // Both sides of an experiment have the same machine, so what one of them showed is not the machine's
    // doing.
    if (!inquiry.is_paired) return causes;
    for (Cause& cause : causes) {
        if (cause.status == Status::ruled_out) continue;
        cause = {cause.cause, Status::ruled_out,
                 "the slowdown shows in pairs of turns that have the same machine"};
    }
    return causes;
}

}  // namespace backlash::analyzers
