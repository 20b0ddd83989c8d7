#include <fmt/core.h>

#include <algorithm>

#include "analyzers/drift/soak/soak_findings.hpp"
#include "analyzers/drift/soak/suspects.hpp"
#include "analyzers/gaps/trials.hpp"
#include "base/figures.hpp"

namespace backlash::analyzers {
namespace {

/// How much slower the job itself is than at its start.
struct OwnSlowdown {
    Ratio ratio;
    const SoakTrial* proof;  // null if only the series shows it
};

bool has_own_symptom(const SoakEvidence& evidence) {
    const Symptoms& symptoms = evidence.symptoms;
    return symptoms.moved_threads || symptoms.rise_of("creation_share") >= evidence.soak().threshold ||
           is_growing(symptoms.resident);
}

std::optional<OwnSlowdown> proven_slowdown(const SoakEvidence& evidence) {
    std::optional<OwnSlowdown> largest;
    const auto consider = [&](Intervention what, bool is_telling) {
        const auto speedup = evidence.speedup(what);
        if (!is_telling || !speedup || !evidence.matters(*speedup)) return;
        if (!largest || speedup->ratio > largest->ratio.ratio) largest = {*speedup, evidence.trial(what)};
    };
    // Each of these undoes, within one process, something that has changed since the start.
    consider(Intervention::rewind, true);
    consider(Intervention::pin, true);
    consider(Intervention::fixed_shapes, !evidence.soak().job.vary_shapes);

    const auto replay = evidence.speedup(Intervention::replay);
    const stats::Trend& step = evidence.timeline.step();
    const bool series_agrees =
        replay && step.is_slowdown() && share_of(step.ratio.ratio, *replay->low) >= decisive_share;
    const bool is_no_luck =
        replay && (replay->low >= beyond_luck || (series_agrees && has_own_symptom(evidence)));
    // Beside other work, the scheduler may favour a process that has run less.
    consider(Intervention::replay, !evidence.symptoms.is_starved() && (largest || is_no_luck));
    return largest;
}

std::optional<OwnSlowdown> own_slowdown(const SoakEvidence& evidence) {
    if (const auto proven = proven_slowdown(evidence)) return proven;
    const stats::Trend& step = evidence.timeline.step();
    const bool may_be_starved =
        evidence.symptoms.is_starved() || !evidence.symptoms.shifts.contains("waiting");
    if (evidence.speedup(Intervention::replay) || !step.is_slowdown() || may_be_starved) {
        return std::nullopt;
    }
    const bool is_clear =
        step.ratio.low >= beyond_luck || (evidence.matters(step.ratio) && has_own_symptom(evidence));
    return is_clear ? std::optional(OwnSlowdown{step.ratio, nullptr}) : std::nullopt;
}

/// The phase that has most of the lost time, if one does.
std::optional<Phase> phase_that_lost(const SoakTrial& trial, const SoakPlan& soak) {
    const auto lost_ms = [&](const auto& time_of) {
        Series differences;
        for (std::size_t round = 0; round < trial.changed.size(); ++round) {
            differences.push_back(time_of(trial.base[round].pace) - time_of(trial.changed[round].pace));
        }
        return stats::median(differences);
    };
    const double whole = lost_ms([&](const StepTimes& pace) { return full_batch_ms(pace, soak); });
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::update, Phase::creation}) {
        if (lost_ms([&](const StepTimes& pace) { return phase_ms(pace, soak, phase); }) >= 0.7 * whole) {
            return phase;
        }
    }
    return std::nullopt;
}

std::string slower_in_words(const Ratio& ratio) {
    if (*ratio.low <= 1) return fmt::format("about {} slower", times(ratio.ratio));
    return fmt::format("{} slower {}", times(ratio.ratio), bounds(*ratio.low, *ratio.high));
}

std::string course_in_words(const Timeline& timeline, const stats::Trend& trend) {
    const SeriesReport series = timeline.report_of("", trend);
    const std::string onset = fmt::format("step {:.0f} ({} in)", *series.onset,
                                          clock_time(timeline.stretches()[trend.onset]->seconds));
    if (trend.shape == SeriesShape::transient) {
        return fmt::format("from {} to step {:.0f}", onset, *series.end);
    }
    return (trend.shape == SeriesShape::ramp ? "gradually from " : "suddenly at ") + onset;
}

Finding slowdown_finding(FindingKind kind, const Inquiry& inquiry, const Ratio& ratio) {
    Finding finding{.kind = kind,
                    .ratio = ratio.ratio,
                    .low = ratio.low,
                    .high = ratio.high,
                    .causes = judge_job(inquiry)};
    const std::vector<Cause> of_machine = judge_machine(inquiry);
    finding.causes.insert(inquiry.is_jobs_own ? finding.causes.end() : finding.causes.begin(),
                          of_machine.begin(), of_machine.end());
    rank_with_fixes(finding.causes);
    return finding;
}

Finding drift_finding(const SoakEvidence& evidence, const OwnSlowdown& own) {
    const Timeline& timeline = evidence.timeline;
    Finding finding = slowdown_finding(FindingKind::drift,
                                       {evidence, own.ratio.ratio, true, own.proof != nullptr}, own.ratio);
    finding.summary = "the step became " + slower_in_words(own.ratio);
    // The series has an onset for this slowdown only if it is of about this size.
    const stats::Trend& trend = timeline.step().is_slowdown() ? timeline.step() : timeline.wall();
    if (trend.is_slowdown() && share_of(trend.ratio.ratio, *own.ratio.high) >= decisive_share) {
        finding.summary += ", " + course_in_words(timeline, trend);
        finding.onset = timeline.report_of("", trend).onset;
    }
    if (const auto phase =
            own.proof != nullptr ? phase_that_lost(*own.proof, evidence.soak()) : std::nullopt) {
        finding.summary += ", mostly in " + name_of(*phase);
        if (*phase == Phase::forward) finding.pass = "fwd";
        if (*phase == Phase::backward) finding.pass = "bwd";
        if (*phase == Phase::update) finding.pass = "update";
    }
    if (is_blamed(finding.causes.front())) return finding;
    finding.summary += "; nothing that was tried explains it";
    if (const auto restart = evidence.speedup(Intervention::restart)) {
        finding.summary += ", and a fresh process with the late state " + effect_in_words(*restart);
    }
    return finding;
}

Finding machine_finding(const SoakEvidence& evidence, const stats::Trend& wall, const std::string& proof) {
    Finding finding =
        slowdown_finding(FindingKind::environment, {evidence, wall.ratio.ratio, false}, wall.ratio);
    finding.summary = fmt::format("the machine made the step {}, {}: {}", slower_in_words(wall.ratio),
                                  course_in_words(evidence.timeline, wall), proof);
    finding.onset = evidence.timeline.report_of("", wall).onset;
    return finding;
}

/// Why the slowdown of the wall time is the machine's, if there is reason to say so.
std::optional<std::string> proof_against_machine(const SoakEvidence& evidence, const stats::Trend& wall,
                                                 bool has_drift) {
    if (wall.ratio.ratio < 1 + evidence.soak().threshold) return std::nullopt;
    const double lost_share = 1 - 1 / wall.ratio.ratio;
    if (evidence.symptoms.is_starved() && evidence.symptoms.starvation() >= negligible_share * lost_share) {
        return "its threads were kept from their CPUs";
    }
    if (has_drift || evidence.symptoms.moved_threads || !wall.is_sure()) return std::nullopt;
    const stats::Trend& step = evidence.timeline.step();
    const bool remains = step.is_sure() && (step.is_slowdown() || step.is_slow_spell());
    const auto control_follows = [&](const char* name) {
        const Shift& control = evidence.symptoms.shifts.at(name);
        return share_of(wall.ratio.ratio, control.late / control.early) >= decisive_share;
    };
    if (!remains && (control_follows("arithmetic_control_ms") || control_follows("memory_control_ms"))) {
        return "the control kernels slowed with it";
    }
    const auto replay = evidence.speedup(Intervention::replay);
    if (replay && share_of(wall.ratio.ratio, *replay->high) < decisive_share) {
        return "a fresh process with the early state " + effect_in_words(*replay);
    }
    return std::nullopt;
}

}  // namespace

void judge_slowdown(const SoakEvidence& evidence, Report& report) {
    const auto own = own_slowdown(evidence);
    if (own) report.findings.push_back(drift_finding(evidence, *own));

    const Timeline& timeline = evidence.timeline;
    const bool wall_slowed = timeline.wall().is_slowdown() || timeline.wall().is_slow_spell();
    stats::Trend rest = timeline.wall();
    if (own && rest.is_slowdown()) rest.ratio = stats::scaled(rest.ratio, 1 / own->ratio.ratio);
    if (const auto proof =
            wall_slowed ? proof_against_machine(evidence, rest, own.has_value()) : std::nullopt) {
        report.findings.push_back(machine_finding(evidence, rest, *proof));
        return;
    }
    const auto replay = evidence.speedup(Intervention::replay);
    const bool is_refuted = replay && *replay->high < 1 + evidence.soak().threshold;
    const bool is_wall = wall_slowed && timeline.wall().is_sure();
    const stats::Trend& trend = is_wall ? timeline.wall() : timeline.step();
    if (own || !trend.is_sure() || !(is_wall || (trend.is_slowdown() && !is_refuted))) return;
    report.unresolved.push_back(
        {evidence.soak().job.model, timed::step,
         fmt::format("the step was {}, {}; could not tell whether the job or the machine did that",
                     slower_in_words(trend.ratio), course_in_words(timeline, trend))});
}

}  // namespace backlash::analyzers
