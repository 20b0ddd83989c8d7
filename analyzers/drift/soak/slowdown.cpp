// Whose doing a soak's slowdown is: the job's or the machine's.

#include <algorithm>

#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/soak/soaked_job.hpp"

namespace backlash::analyzers {
namespace {

using From = seen::OtherSize::From;

/// How much slower the job itself is than at its start.
struct OwnSlowdown {
    Ratio ratio;
    const SoakTrial* proof;  // null if only the series shows it
};

bool has_own_symptom(const SoakedJob& job) {
    return job.symptoms.has_moved_threads() || job.symptoms.rise_of("creation_share") >= job.soak.threshold ||
           is_growing(job.symptoms.resident);
}

std::optional<OwnSlowdown> proven_slowdown(const SoakedJob& job) {
    std::optional<OwnSlowdown> largest;
    const auto consider = [&](Intervention what, bool is_telling) {
        const auto speedup = job.outcomes.speedup(what);
        if (!is_telling || !speedup || !job.outcomes.matters(*speedup)) return;
        if (!largest || speedup->ratio > largest->ratio.ratio) largest = {*speedup, job.outcomes.trial(what)};
    };
    // Each of these undoes, within one process, something that has changed since the start.
    consider(Intervention::rewind, true);
    consider(Intervention::pin, true);
    consider(Intervention::fixed_shapes, !job.soak.job.vary_shapes);

    const auto replay = job.outcomes.speedup(Intervention::replay);
    const bool series_agrees =
        replay && job.step.is_slowdown() && share_of(*job.step.ratio, *replay->low) >= decisive_share;
    const bool is_no_luck = replay && (replay->low >= beyond_luck || (series_agrees && has_own_symptom(job)));
    // Beside other work, the scheduler may favour a process that has run less.
    consider(Intervention::replay, !job.symptoms.is_starved() && (largest || is_no_luck));
    return largest;
}

std::optional<OwnSlowdown> own_slowdown(const SoakedJob& job) {
    if (const auto proven = proven_slowdown(job)) return proven;
    const bool may_be_starved = job.symptoms.is_starved() || !job.symptoms.shifts.contains("waiting");
    if (job.outcomes.speedup(Intervention::replay) || !job.step.is_slowdown() || may_be_starved) {
        return std::nullopt;
    }
    const bool is_clear =
        job.step.low >= beyond_luck || (job.outcomes.matters(job.step.size()) && has_own_symptom(job));
    return is_clear ? std::optional(OwnSlowdown{job.step.size(), nullptr}) : std::nullopt;
}

/// The phase that has most of the lost time, if one does.
std::optional<Phase> phase_that_lost(const SoakTrial& trial, const SoakPlan& soak) {
    constexpr double most = 0.7;
    const auto lost_ms = [&](std::optional<Phase> phase) {
        Series differences;
        for (std::size_t round = 0; round < trial.changed.size(); ++round) {
            differences.push_back(full_batch_ms(trial.base[round].pace, soak, phase) -
                                  full_batch_ms(trial.changed[round].pace, soak, phase));
        }
        return stats::median(differences);
    };
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::update, Phase::creation}) {
        if (lost_ms(phase) >= most * lost_ms(std::nullopt)) return phase;
    }
    return std::nullopt;
}

/// Where the report's table has another figure than the finding, the finding says why.
void note_other_size(Finding& finding, seen::OtherSize origin, const std::vector<SeriesReport>& series) {
    origin.in_series = std::ranges::find(series, origin.series, &SeriesReport::name)->ratio;
    if (origin.in_series != finding.ratio) finding.summary.emplace_back(origin);
}

Finding drift_finding(const SoakedJob& job, const OwnSlowdown& own, const std::vector<SeriesReport>& series) {
    Finding finding{
        .kind = FindingKind::drift,
        .causes = judge_causes({job.symptoms, own.ratio.ratio, &job.outcomes, true, own.proof != nullptr})};
    seen::Slowdown slowdown{timed::step, own.ratio};
    // The series has an onset for this slowdown only if it is of about this size.
    const SeriesReport& slowed = job.step.is_slowdown() ? job.step : job.wall;
    if (slowed.is_slowdown() && share_of(*slowed.ratio, *own.ratio.high) >= decisive_share) {
        slowdown.onset = onset_in(slowed);
        finding.onset = slowed.onset;
    }
    seen::OtherSize origin{From::best_guess, {}, job.step.name};
    if (own.proof != nullptr) {
        origin = {From::experiment, own.proof->what, job.step.name};
        slowdown.mostly_in = phase_that_lost(*own.proof, job.soak);
    }
    if (slowdown.mostly_in == Phase::forward) finding.pass = pass::fwd;
    if (slowdown.mostly_in == Phase::backward) finding.pass = pass::bwd;
    if (slowdown.mostly_in == Phase::update) finding.pass = name_of(Phase::update);
    finding.summary = {slowdown};
    note_other_size(finding.sized(own.ratio), origin, series);
    if (finding.causes.front().is_blamed()) return finding;
    finding.summary.emplace_back(seen::DriftRemark::unexplained);
    if (const auto restart = job.outcomes.speedup(Intervention::restart)) {
        finding.summary.emplace_back(seen::Tried{Intervention::restart, restart});
    }
    return finding;
}

/// Why this much of the wall time's slowdown is the machine's, if there is reason to say so.
std::optional<Observation> proof_against_machine(const SoakedJob& job, const Ratio& rest, bool has_drift) {
    const Symptoms& symptoms = job.symptoms;
    if (rest.ratio < 1 + job.soak.threshold) return std::nullopt;
    // Threads that outnumber their CPUs wait for each other, by a share that wanders.
    const bool may_be_own_wait =
        symptoms.is_crowded() && symptoms.starvation() <= symptoms.rise_of("waiting");
    if (symptoms.is_starved() && !may_be_own_wait &&
        symptoms.starvation() >= negligible_share * (1 - 1 / rest.ratio)) {
        return seen::DriftRemark::threads_starved;
    }
    if (has_drift || symptoms.has_moved_threads() || !job.wall.is_sure()) return std::nullopt;
    const bool remains = job.step.is_sure() && (job.step.is_slowdown() || job.step.is_slow_spell());
    const auto control_follows = [&](const char* name) {
        const Shift control = symptoms.shifts.value_or(name, {1, 1});
        return share_of(rest.ratio, control.late / control.early) >= decisive_share;
    };
    if (!remains && (control_follows("arithmetic_control_ms") || control_follows("memory_control_ms"))) {
        return seen::DriftRemark::controls_slowed;
    }
    const auto replay = job.outcomes.speedup(Intervention::replay);
    if (replay && share_of(rest.ratio, *replay->high) < decisive_share) {
        return seen::Tried{Intervention::replay, replay};
    }
    return std::nullopt;
}

/// The experiments go by the usual step, and cannot see stalls. They are the job's unless its threads were
/// kept waiting.
void judge_stalls(const SoakedJob& job, const SeriesReport& stalls, Report& report) {
    const seen::Slowdown slowdown{
        .series = timed::step, .ratio = stalls.size(), .onset = onset_in(stalls), .is_by_stalls = true};
    if (!job.symptoms.shifts.contains("waiting")) {
        report.unresolved.push_back(
            {job.soak.job.model, timed::step, {slowdown, seen::DriftRemark::job_or_machine}});
        return;
    }
    const bool is_own = !job.symptoms.is_starved();
    Finding finding{.kind = FindingKind::drift,
                    .summary = {slowdown},
                    .onset = stalls.onset,
                    .causes = judge_causes({job.symptoms, *stalls.ratio, nullptr, is_own})};
    if (!is_own) {
        finding.kind = FindingKind::environment;
        finding.summary = {seen::DriftRemark::machine_slowed_it, slowdown,
                           seen::DriftRemark::threads_starved};
    }
    report.findings.push_back(finding.sized(stalls.size()));
}

}  // namespace

void judge_slowdown(const SoakedJob& job, const std::vector<SeriesReport>& series, Report& report) {
    const auto own = own_slowdown(job);
    if (own) report.findings.push_back(drift_finding(job, *own, series));
    if (!own && job.stalls && job.stalls->is_slowdown()) return judge_stalls(job, *job.stalls, report);

    const bool wall_slowed = job.wall.is_slowdown() || job.wall.is_slow_spell();
    const bool is_remainder = own && job.wall.is_slowdown();
    const Ratio rest = stats::scaled(job.wall.size(), is_remainder ? 1 / own->ratio.ratio : 1);
    if (const auto proof = wall_slowed ? proof_against_machine(job, rest, own.has_value()) : std::nullopt) {
        Finding& finding = report.findings.emplace_back(
            Finding{.summary = {seen::DriftRemark::machine_slowed_it,
                                seen::Slowdown{timed::step, rest, onset_in(job.wall)}, *proof},
                    .onset = job.wall.onset,
                    .causes = judge_causes({job.symptoms, rest.ratio, &job.outcomes, false})});
        note_other_size(finding.sized(rest),
                        {is_remainder ? From::remainder : From::best_guess, {}, job.wall.name}, series);
        return;
    }
    const auto replay = job.outcomes.speedup(Intervention::replay);
    const bool is_refuted = replay && *replay->high < 1 + job.soak.threshold;
    const bool is_wall = wall_slowed && job.wall.is_sure();
    const SeriesReport& slowed = is_wall ? job.wall : job.step;
    if (own || !slowed.is_sure() || !(is_wall || (slowed.is_slowdown() && !is_refuted))) return;
    report.unresolved.push_back(
        {job.soak.job.model,
         timed::step,
         {seen::Slowdown{timed::step, slowed.size(), onset_in(slowed)}, seen::DriftRemark::job_or_machine}});
}

}  // namespace backlash::analyzers
