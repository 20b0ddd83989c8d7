#include <fmt/core.h>

#include <algorithm>

#include "analyzers/drift/soak/soak_findings.hpp"
#include "analyzers/drift/soak/suspects.hpp"
#include "base/figures.hpp"

namespace backlash::analyzers {
namespace {

bool is_blamed_in(const Report& report, Suspect suspect) {
    return std::ranges::any_of(report.findings, [&](const Finding& finding) {
        return finding.kind == FindingKind::drift &&
               std::ranges::any_of(finding.causes, [&](const Cause& cause) {
                   return cause.cause == suspect && is_blamed(cause);
               });
    });
}

/// Something that was seen, and what the experiment that removes it gains.
Finding cost_note(const SoakEvidence& evidence, Suspect suspect, const std::string& seen, Intervention what,
                  const std::string& action) {
    Finding finding{.kind = FindingKind::environment, .summary = seen};
    Cause& cause =
        finding.causes.emplace_back(Cause{suspect, Status::not_measurable, action + " was not tried"});
    const auto speedup = evidence.speedup(what);
    if (!speedup) return finding;
    finding.ratio = speedup->ratio;
    finding.low = speedup->low;
    finding.high = speedup->high;
    cause.evidence = action + " " + effect_in_words(*speedup);
    bool matters = evidence.matters(*speedup);
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::update}) {
        const auto own = speedup_in(*evidence.trial(what), evidence.soak(), phase);
        // With another batch size, every phase changes its time for a sample.
        if (what == Intervention::fixed_shapes || !own || !evidence.matters(*own)) continue;
        cause.evidence += fmt::format("; {} alone is {} faster {}", name_of(phase), times(own->ratio),
                                      bounds(*own->low, *own->high));
        matters = true;
    }
    if (matters) {
        cause.status = Status::confirmed;
        cause.fix = fix_for(suspect);
    } else if (*speedup->high < 1 + evidence.soak().threshold) {
        cause.status = Status::ruled_out;
        cause.evidence += fmt::format(", so here the cost is under the threshold of {}",
                                      percent(evidence.soak().threshold));
    }
    return finding;
}

}  // namespace

void add_training_notes(const SoakEvidence& evidence, Report& report) {
    if (const auto step = evidence.timeline.stretches().back()->nan_step) {
        report.findings.push_back(
            {.kind = FindingKind::environment,
             .summary = fmt::format(
                 "the loss turned NaN at step {}, so later steps learn nothing and their times may mislead",
                 *step),
             .onset = static_cast<double>(*step),
             .advice = fmt::format("lower --rate from {:g}", evidence.soak().job.rate)});
    }
    const Symptoms& symptoms = evidence.symptoms;
    if (symptoms.denormals && !is_blamed_in(report, Suspect::denormals)) {
        report.findings.push_back(cost_note(evidence, Suspect::denormals, *symptoms.denormals,
                                            Intervention::flush, "flushing them"));
    }
    if (symptoms.creation && !is_blamed_in(report, Suspect::primitive_creation) &&
        symptoms.shifts.at("creation_share").late >= evidence.soak().threshold) {
        report.findings.push_back(cost_note(evidence, Suspect::primitive_creation, *symptoms.creation,
                                            Intervention::fixed_shapes,
                                            "keeping every batch full, sample for sample,"));
    }
}

}  // namespace backlash::analyzers
