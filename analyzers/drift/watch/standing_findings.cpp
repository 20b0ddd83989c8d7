#include <algorithm>
#include <set>

#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/watch/sampled_job.hpp"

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
std::optional<Spell> spell_of(const SampledJob& job, const std::function<bool(const ProcessSample&)>& holds) {
    constexpr std::size_t fewest_samples = 3;
    constexpr double long_seconds = 3;  // a job of many threads is sampled rarely
    constexpr double much_of_the_job = 1.0 / 3;
    // Or it held in most of the samples of the last part, and those are not few.
    constexpr double last_part = 0.15;
    constexpr double most = 0.75;
    constexpr std::size_t fewest_late_samples = 8;
    std::vector<const ProcessSample*> matches;
    double busy = 0;
    double held = 0;
    double before = 0;
    for (const ProcessSample* sample : job.samples) {
        const double length = sample->seconds - std::exchange(before, sample->seconds);
        if (sample->busy_threads <= 0) continue;
        busy += length;
        if (!holds(*sample)) continue;
        held += length;
        matches.push_back(sample);
    }
    const bool holds_lately = Timeline{column_of(job.samples, &ProcessSample::seconds)}.mean_of(
                                  column_of(job.samples, holds), job.last(last_part)) >= most &&
                              matches.size() >= fewest_late_samples;
    const bool is_brief = matches.size() < fewest_samples && held < long_seconds;
    if (is_brief || held <= 0 || (held < much_of_the_job * busy && !holds_lately)) {
        return std::nullopt;
    }
    std::ranges::stable_sort(matches, {}, &ProcessSample::busy_threads);
    return Spell{held / busy, matches[matches.size() / 2]};
}

Finding spell_finding(const DriftCause& cause, Observation claim, const Spell& spell) {
    return {.summary = {std::move(claim)},
            .causes = {cause.named(
                judged(Status::suspected, {seen::Spell{spell.share, waiting_share(*spell.typical)}}))}};
}

bool waits_much(const ProcessSample& sample) {
    return sample.waiting.value_or(notable_waiting_threads) >= notable_waiting_threads;
}

/// The cores that some CPUs are on; as many as the CPUs where one is not known.
std::size_t cores_among(const std::vector<int>& numbers, const Machine& machine) {
    std::set<int> cores;
    for (const int number : numbers) {
        const auto cpu = std::ranges::find(machine.cpus, number, &Cpu::number);
        if (cpu == machine.cpus.end() || machine.is_made_up) return numbers.size();
        cores.insert(cpu->core);
    }
    return cores.size();
}

void judge_crowding(const SampledJob& job, std::vector<Finding>& findings) {
    using By = seen::Crowded::By;
    constexpr double notable_throttling = 0.05;
    constexpr double notable_wait_to_run = 1.0 / 3;
    constexpr double full = 0.8;  // of its CPUs
    const Machine& machine = job.plan.machine;
    const auto cpus_for = [&](const ProcessSample& one) {
        return std::max<std::ptrdiff_t>(one.allowed_cpus, machine.is_made_up ? 0 : std::ssize(machine.cpus));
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
               one.system.throttled.value_or(1) >= notable_throttling;
    };
    const auto is_kept_waiting = [&](const ProcessSample& one) {
        const bool has_room = one.crowd.threads <= std::ssize(one.crowd.cpus) && one.threads > 0;
        // A job that itself fills its CPUs has left nothing to others.
        return has_room && !is_throttled(one) && one.waiting > notable_wait_to_run * one.running &&
               one.running < full * one.allowed_cpus;
    };

    if (const auto spell = spell_of(job, is_oversubscribed)) {
        const seen::Crowded claim{By::cpus, spell->typical->busy_threads,
                                  static_cast<double>(cpus_for(*spell->typical))};
        findings.push_back(spell_finding(causes::oversubscription, claim, *spell));
    }
    if (const auto spell = spell_of(job, is_squeezed)) {
        const Crowd& crowd = spell->typical->crowd;
        const seen::Crowded claim{By::affinity, crowd.threads,
                                  static_cast<double>(cores_among(crowd.cpus, machine)),
                                  static_cast<std::size_t>(cpus_for(*spell->typical))};
        findings.push_back(spell_finding(causes::affinity, claim, *spell));
    }
    if (const auto spell = spell_of(job, is_throttled)) {
        const seen::Crowded claim{By::quota, spell->typical->busy_threads, *machine.cpu_quota};
        findings.push_back(spell_finding(causes::quota, claim, *spell));
    }
    if (const auto spell = spell_of(job, is_kept_waiting)) {
        findings.push_back(spell_finding(causes::contention, seen::DriftRemark::cpus_left_idle, *spell));
    }
}

}  // namespace

std::vector<Finding> standing_findings(const SampledJob& job, const Symptoms& symptoms,
                                       const Record& record) {
    constexpr double notable_creation = 0.1;
    std::vector<Finding> findings;
    judge_crowding(job, findings);
    static constexpr double mostly = 2.0 / 3;
    if (const auto spell = spell_of(job, [](const ProcessSample& one) { return one.far_memory > mostly; })) {
        findings.push_back(note_on("numa", seen::FarMemory{spell->typical->far_memory.value()}));
    }
    // A trace has a finding of its own.
    if (symptoms.creation_share >= notable_creation && record.first<Trace>() == nullptr) {
        findings.push_back({.summary = {seen::TimeIn{seen::TimeIn::What::creation, *symptoms.creation_share}},
                            .causes = {causes::primitive_creation.named(judged(Status::suspected, {}))}});
    }
    for (const Runtimes* runtimes : record.all<Runtimes>()) {
        if (runtimes->openmp.size() < 2) continue;
        findings.push_back(note_on(causes::oversubscription.name,
                                   seen::SeveralRuntimes{runtimes->openmp, runtimes->process}));
        break;
    }
    return findings;
}

}  // namespace backlash::analyzers
