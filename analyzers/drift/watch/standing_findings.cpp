#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analyzers/drift/blame.hpp"
#include "analyzers/drift/watch/process_samples.hpp"
#include "analyzers/machine/environment.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

/// Threads that merely take turns, such as a loader's, wait less than this in all.
constexpr double notable_waiting_threads = 0.5;

/// The time in which something held.
struct Spell {
    double share = 0;  // of the time in which the job was busy
    const ProcessSample* typical = nullptr;
};

/// Nothing unless it held for much of the job, or for its last part.
std::optional<Spell> spell_of(const ProcessSamples& samples,
                              const std::function<bool(const ProcessSample&)>& holds) {
    std::vector<const ProcessSample*> matches;
    double busy = 0;
    double held = 0;
    double before = 0;
    for (const ProcessSample* sample : samples.all()) {
        const double length = sample->seconds - std::exchange(before, sample->seconds);
        if (sample->busy_threads <= 0) continue;
        busy += length;
        if (!holds(*sample)) continue;
        held += length;
        matches.push_back(sample);
    }
    const auto lately = samples.mean_of([&](const ProcessSample& one) { return holds(one) ? 1 : 0; },
                                        0.85 * samples.seconds(), samples.seconds());
    if (matches.size() < 3 || held <= 0 || (held < busy / 3 && (lately < 0.75 || matches.size() < 8))) {
        return std::nullopt;
    }
    std::ranges::stable_sort(matches, {}, &ProcessSample::busy_threads);
    return Spell{held / busy, matches[matches.size() / 2]};
}

Finding note_on(Suspect suspect, const std::string& summary, const Spell& spell) {
    std::string evidence = fmt::format("it was so for {} of the job's busy time", percent(spell.share));
    if (const auto waiting = waiting_share(*spell.typical); waiting > 0) {
        evidence +=
            fmt::format(", and the threads then spent {} of their time waiting for a CPU", percent(*waiting));
    }
    return {
        .summary = summary,
        .causes = {
            {.cause = suspect, .status = Status::suspected, .evidence = evidence, .fix = fix_for(suspect)}}};
}

bool waits_much(const ProcessSample& sample) {
    return sample.waiting.value_or(notable_waiting_threads) >= notable_waiting_threads;
}

/// The cores that some CPUs are on; as many as the CPUs where one is not known.
std::size_t cores_among(const std::vector<int>& numbers, const Machine& machine) {
    std::set<int> cores;
    for (const int number : numbers) {
        const auto cpu = std::ranges::find(machine.cpus, number, &Cpu::number);
        if (cpu == machine.cpus.end()) return numbers.size();
        cores.insert(cpu->core);
    }
    return cores.size();
}

void judge_crowding(const ProcessSamples& samples, std::vector<Finding>& findings) {
    const Machine& machine = samples.plan().machine;
    const auto cpus_for = [&](const ProcessSample& one) {
        return std::max<std::ptrdiff_t>(one.allowed_cpus, std::ssize(machine.cpus));
    };
    const auto is_oversubscribed = [&](const ProcessSample& one) {
        return one.busy_threads > cpus_for(one) && waits_much(one);
    };
    const auto is_squeezed = [&](const ProcessSample& one) {
        const std::ptrdiff_t cpus = std::ssize(one.crowd.cpus);
        // Two threads of one core do not wait, and are slow all the same.
        const bool shares_a_core =
            one.crowd.threads > 1 && cpus > 1 && cores_among(one.crowd.cpus, machine) == 1;
        return cpus < cpus_for(one) && ((one.crowd.threads > cpus && waits_much(one)) || shares_a_core);
    };
    const auto is_throttled = [&](const ProcessSample& one) {
        return machine.cpu_quota && one.busy_threads > *machine.cpu_quota &&
               one.system.throttled.value_or(1) >= 0.05;
    };
    const auto is_kept_waiting = [&](const ProcessSample& one) {
        const bool has_room = one.crowd.threads <= std::ssize(one.crowd.cpus) && one.threads > 0;
        // A job that itself fills its CPUs has left nothing to others.
        return has_room && !is_throttled(one) && one.waiting > one.running / 3 &&
               one.running < 0.8 * one.allowed_cpus;
    };

    if (const auto spell = spell_of(samples, is_oversubscribed)) {
        findings.push_back(
            note_on(Suspect::oversubscription,
                    fmt::format("{} busy threads share {}", spell->typical->busy_threads,
                                counted(static_cast<std::size_t>(cpus_for(*spell->typical)), "CPU")),
                    *spell));
    }
    if (const auto spell = spell_of(samples, is_squeezed)) {
        const Crowd& crowd = spell->typical->crowd;
        findings.push_back(note_on(
            Suspect::affinity,
            fmt::format("{} busy threads are squeezed onto {}, though there are {} CPUs", crowd.threads,
                        counted(cores_among(crowd.cpus, machine), "core"), cpus_for(*spell->typical)),
            *spell));
    }
    if (const auto spell = spell_of(samples, is_throttled)) {
        findings.push_back(note_on(Suspect::quota,
                                   fmt::format("{} busy threads share a quota of {} CPUs",
                                               spell->typical->busy_threads, figure(*machine.cpu_quota)),
                                   *spell));
    }
    if (const auto spell = spell_of(samples, is_kept_waiting)) {
        findings.push_back(
            note_on(Suspect::contention, "the job's threads wait for CPUs that it does not fill", *spell));
    }
}

std::optional<Finding> denormal_finding(const ProcessSamples& samples) {
    const auto lately =
        samples.mean_of(&ProcessSample::met_denormals, samples.seconds() * 2 / 3, samples.seconds());
    if (lately < 0.5) return std::nullopt;
    // It began where the looks that found denormals last came to outnumber those that did not.
    double onset = 0;
    double lead = 0;
    for (const ProcessSample* sample : samples.all()) {
        lead = std::max(lead + sample->met_denormals.value_or(0.5) - 0.5, 0.0);
        if (lead == 0) onset = sample->seconds;
    }
    return Finding{
        .summary = fmt::format("the job computes with denormals, from {} on", clock_time(onset)),
        .causes = {{.cause = Suspect::denormals,
                    .status = Status::suspected,
                    .evidence =
                        fmt::format("in its last third, a thread had met one before {} of the probe's looks; "
                                    "what they cost depends on the processor and on their number",
                                    percent(*lately)),
                    .fix = fix_for(Suspect::denormals)}},
        .advice = "to see what they cost, run the job again under backlash watch --flush-denormals"};
}

std::optional<Finding> growth_of_job(const ProcessSamples& samples) {
    const auto& resident = samples.resident();
    if (!is_growing(resident)) return std::nullopt;
    Finding finding = growth_finding(*resident);
    if (const auto available = samples.plan().machine.available_bytes) {
        const auto resident_in = [](const ProcessSample* sample) {
            return sample->allocator.resident_bytes.value_or(0);
        };
        const double counted_already = samples.plan().was_started ? 0 : resident_in(samples.all().front());
        add_exhaustion(finding, *available + counted_already - resident_in(samples.all().back()));
    }
    const auto in_use = samples.course_of(&AllocatorState::in_use_bytes);
    const auto held = samples.course_of(&AllocatorState::held_bytes);
    if (is_growing(in_use)) {
        finding.causes = {{Suspect::leak, Status::suspected,
                           fmt::format("the allocator's bytes in use gain {} a minute",
                                       byte_size(in_use->bytes_per_second * 60))}};
    } else if (in_use && is_growing(held)) {
        finding.causes = {{Suspect::allocator, Status::suspected,
                           "it holds ever more, while the bytes in use do not keep growing"}};
    } else {
        finding.causes = {
            {Suspect::leak, Status::suspected,
             in_use ? "the memory grows at a steady pace outside malloc, where Python keeps its small objects"
                    : "the memory grows at a steady pace; without the probe, the allocator's share is not "
                      "known"}};
    }
    rank_with_fixes(finding.causes);
    return finding;
}

}  // namespace

std::vector<Finding> standing_findings(const ProcessSamples& samples, const Record& record) {
    std::vector<Finding> findings;
    if (auto finding = growth_of_job(samples)) findings.push_back(std::move(*finding));
    judge_crowding(samples, findings);
    for (const Runtimes* runtimes : record.all<Runtimes>()) {
        if (runtimes->openmp.size() < 2) continue;
        findings.push_back(environment_finding(
            Suspect::oversubscription,
            fmt::format("process {} has more than one OpenMP runtime, each with its own threads: {}",
                        runtimes->process, listed(runtimes->openmp)),
            "install the packages that bring them from one source, or preload one runtime for all"));
        break;
    }
    if (auto finding = denormal_finding(samples)) findings.push_back(std::move(*finding));
    return findings;
}

}  // namespace backlash::analyzers
