// `watch` runs no experiment and no control kernel, so a cause is suspected at most.

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/drift/blame.hpp"
#include "analyzers/drift/watch/process_samples.hpp"
#include "analyzers/gaps/trials.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

struct Signs {
    Named<Shift> shifts;
    double lost_share;  // of the late time
    double cpus;

    double rise_of(std::string_view signal) const {
        const Shift* shift = shifts.find(signal);
        return shift != nullptr ? shift->late - shift->early : 0;
    }

    bool explains(std::string_view signal) const { return rise_of(signal) >= negligible_share * lost_share; }

    bool is_more_crowded() const {
        return rise_of("threads_to_a_cpu") >= 0.4 && shifts.at("threads_to_a_cpu").late > 1.2;
    }

    Cause judge(Suspect suspect, const char* signal, bool agrees, const char* what,
                std::string (*show)(double)) const {
        const Shift* shift = shifts.find(signal);
        if (shift == nullptr) {
            return {suspect, Status::not_measurable, fmt::format("{} could not be read", what)};
        }
        return {suspect, agrees ? Status::suspected : Status::ruled_out,
                fmt::format("{} went from {} to {}", what, show(shift->early), show(shift->late))};
    }
};

Cause denormals_by(const Signs& signs) {
    Cause cause = signs.judge(Suspect::denormals, "met_denormals", signs.rise_of("met_denormals") >= 0.25,
                              "the share of the probe's looks that found denormals", percent);
    if (cause.status == Status::ruled_out && signs.shifts.at("met_denormals").late >= 0.25) {
        cause.status = Status::not_measurable;
        cause.evidence += ", and one denormal shows as much as millions";
    }
    return cause;
}

Cause leak_by(const ProcessSamples& samples, std::optional<double> sudden_at) {
    const auto& resident = samples.resident();
    if (!resident) return {Suspect::leak, Status::not_measurable, "the job is too short to see memory grow"};
    if (!is_growing(resident)) {
        return {Suspect::leak, Status::ruled_out, "resident memory does not keep growing"};
    }
    if (sudden_at && is_growing(samples.course_of(&AllocatorState::resident_bytes, sudden_at))) {
        return {Suspect::leak, Status::not_measurable,
                "resident memory grows, but did so before the slowdown too"};
    }
    return {Suspect::leak, Status::suspected,
            "resident memory grew by " + byte_size(resident->grown_bytes) + " meanwhile"};
}

std::vector<Cause> causes_in_job(const Signs& signs, const Cause& leak) {
    const bool has_more_threads =
        signs.rise_of("busy_threads") >= 1 && signs.shifts.at("busy_threads").late > signs.cpus;
    return {denormals_by(signs), leak,
            signs.judge(Suspect::affinity, "threads_to_a_cpu", signs.is_more_crowded() && !has_more_threads,
                        "the most busy threads to a CPU", figure),
            signs.judge(Suspect::oversubscription, "busy_threads",
                        has_more_threads && signs.explains("waiting"), "the number of busy threads", figure)};
}

std::vector<Cause> causes_in_machine(const Signs& signs) {
    const bool is_stolen = signs.explains("steal");
    const bool waits_for_others =
        signs.explains("waiting") && !signs.is_more_crowded() && !signs.explains("throttled");
    Cause contention = signs.judge(
        Suspect::contention, is_stolen ? "steal" : "waiting", is_stolen || waits_for_others,
        is_stolen ? "the time that the host gave to other guests" : "the threads' wait for a CPU", percent);
    // Others' use of cores, caches and memory shows in no signal.
    if (contention.status == Status::ruled_out) contention.status = Status::not_measurable;
    const Shift* clock = signs.shifts.find("megahertz");
    const bool clock_fell =
        clock != nullptr && 1 - clock->late / clock->early >= negligible_share * signs.lost_share;
    return {contention,
            signs.judge(Suspect::quota, "throttled", signs.explains("throttled"), "the cgroup's throttling",
                        percent),
            signs.judge(Suspect::frequency, "megahertz", clock_fell, "the clock in MHz", figure),
            signs.judge(Suspect::memory_pressure, "memory_pressure", signs.explains("memory_pressure"),
                        "the time stalled for memory", percent)};
}

}  // namespace

void add_watched_drift(LoggedDrift drift, const ProcessSamples& samples, Report& report) {
    Finding& finding = drift.finding;
    const double onset = drift.onset_seconds.value_or(drift.onset_share * samples.seconds());
    const Signs signs{samples.shifts_at(onset), 1 - 1 / *finding.ratio,
                      static_cast<double>(samples.plan().machine.cpus.size())};
    const Cause leak = leak_by(samples, drift.is_sudden ? std::optional(onset) : std::nullopt);
    for (const Cause& cause : causes_in_job(signs, leak)) {
        if (std::ranges::count(finding.causes, cause.cause, &Cause::cause) == 0) {
            finding.causes.push_back(cause);
        }
    }
    // Memory that grows is not reason enough to blame the job for what its machine may have done.
    const bool has_own_sign = std::ranges::any_of(
        finding.causes, [](const Cause& cause) { return is_blamed(cause) && cause.cause != Suspect::leak; });
    const std::vector<Cause> of_machine = causes_in_machine(signs);
    const bool is_machines = !has_own_sign && std::ranges::any_of(of_machine, is_blamed);
    if (!drift.is_relative && !has_own_sign && !is_machines && finding.low < beyond_luck) {
        report.unresolved.push_back(
            {"", timed::step,
             finding.summary + "; no signal moved with it, and a shared machine can do as much"});
        return;
    }
    finding.causes.insert(is_machines ? finding.causes.begin() : finding.causes.end(), of_machine.begin(),
                          of_machine.end());
    rank_with_fixes(finding.causes);
    if (is_machines) {
        finding.kind = FindingKind::environment;
        finding.summary = "the machine slowed the job: " + finding.summary;
    }
    report.findings.insert(
        std::ranges::find_if(report.findings,
                             [](const Finding& other) { return other.kind != FindingKind::drift; }),
        std::move(finding));
}

}  // namespace backlash::analyzers
