#include <algorithm>

#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/soak/soaked_job.hpp"

namespace backlash::analyzers {
namespace {

bool is_blamed_in(const Report& report, const DriftCause& candidate) {
    const auto is_it = [&](const Cause& cause) { return cause.cause == candidate.name && cause.is_blamed(); };
    return std::ranges::any_of(report.findings, [&](const Finding& finding) {
        return finding.kind == FindingKind::drift && std::ranges::any_of(finding.causes, is_it);
    });
}

/// Something that was seen, and what the experiment that removes it gains.
Finding cost_note(const Outcomes& outcomes, const DriftCause& candidate, const Observation& sign) {
    const Intervention what = candidate.experiment;
    const auto speedup = outcomes.speedup(what);
    Cause cause = judged(Status::not_measurable, {seen::Tried{what, speedup}});
    if (!speedup) return {.summary = {sign}, .causes = {candidate.named(cause)}};

    if (outcomes.matters(*speedup)) cause.status = Status::confirmed;
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::update}) {
        const auto own = speedup_in(*outcomes.trial(what), outcomes.soak, phase);
        // With another batch size, every phase changes its time for a sample.
        if (what == Intervention::fixed_shapes || !own || !outcomes.matters(*own)) continue;
        cause.evidence.emplace_back(seen::PhaseGain{phase, *own});
        cause.status = Status::confirmed;
    }
    if (cause.status != Status::confirmed && *speedup->high < 1 + outcomes.soak.threshold) {
        cause.status = Status::ruled_out;
        cause.evidence.emplace_back(seen::UnderThreshold{outcomes.soak.threshold});
    }
    return Finding{.summary = {sign}, .causes = {candidate.named(cause)}}.sized(*speedup);
}

}  // namespace

void add_training_notes(const SoakedJob& job, Report& report) {
    if (const auto step = job.stretches.back()->nan_step) {
        report.findings.push_back(
            {.summary = {seen::NanLoss{*step, job.soak.job.rate}}, .onset = static_cast<double>(*step)});
    }
    const auto add_cost = [&](const DriftCause& cause, const Observation& sign) {
        if (!is_blamed_in(report, cause)) report.findings.push_back(cost_note(job.outcomes, cause, sign));
    };
    const Symptoms& symptoms = job.symptoms;
    // Looped cases have no tensors to look at, and are flushed if their threads' flags call for it.
    const bool has_only_flags = !symptoms.stored_denormals() && symptoms.late("met_denormals") > 0 &&
                                job.outcomes.trial(Intervention::flush) != nullptr;
    if (symptoms.stores_denormals() || has_only_flags) {
        add_cost(causes::denormals, symptoms.stored_denormals().value_or(seen::Denormals{}));
    }
    if (const auto creations = symptoms.creations();
        creations && creations->share.late >= job.soak.threshold) {
        add_cost(causes::primitive_creation, *creations);
    }
}

}  // namespace backlash::analyzers
