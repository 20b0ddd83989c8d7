#include "analyzers/changes/soak/paired_findings.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "analyzers/changes/memory_change.hpp"
#include "analyzers/changes/soak/paired_drift.hpp"
#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/memory_finding.hpp"

namespace backlash::analyzers {
namespace {

PairedSoakReport describe_paired_soak(const PairedSoakView& soak, const ComparePlan& plan,
                                      const SoakedJob& base, const SoakedJob& changed) {
    constexpr double clock_ms = 100;  // between the end of the last stretch and the look at the clock
    const auto describe = [](const SoakedJob& job) {
        return SoakedSideReport{job.timeline.shifts(job.ends()), job.outcomes.reports(), job.tracks()};
    };
    PairedSoakReport report{.case_ = plan.cases.at(soak.plan->index).id,
                            .seconds = soak.seconds(),
                            .steps = soak.stretches.back()->new_.steps,
                            .is_whole = 1000 * soak.seconds() + clock_ms >= plan.duration_ms.value_or(0),
                            .base = describe(base),
                            .new_ = describe(changed)};
    for (const PairedStretch* stretch :
         std::span(soak.stretches).subspan(std::min<std::size_t>(soak.stretches.size(), 2))) {
        report.ratio.x.push_back(stretch->new_.seconds);
        report.ratio.y.push_back(std::exp(stretch->log_ratio));
    }
    return report;
}

Finding one_sided_drift(const seen::Drifted& drifted, const SoakedJob& drifting, const SoakedJob& other,
                        const std::optional<MemoryChange>& memory) {
    const PassChange& change = drifted.change;
    const bool is_slower = change.ratio > 1;
    Outcomes outcomes = drifting.outcomes;
    outcomes.control = &other.outcomes;
    Finding finding{.kind = is_slower ? FindingKind::drift : FindingKind::improvement,
                    .summary = {drifted},
                    .pass = change.pass,
                    .lost_ms = change.lost_ms(),
                    .side = is_slower ? Whose::new_ : Whose::base};
    Symptoms symptoms = drifting.symptoms;
    symptoms.shifts = drifting.timeline.shifts(drifting.ends());
    // Against the other side, less growth shows than by itself.
    if (memory && memory->verdict == (is_slower ? MemoryVerdict::more : MemoryVerdict::less)) {
        const double bytes = (is_slower ? memory->new_ : memory->base).leak() * memory->steps;
        (memory->amount == "in_use_bytes" ? symptoms.in_use : symptoms.resident) = {Growth::growing, bytes,
                                                                                    bytes / drifted.seconds};
    }
    finding.causes =
        judge_causes({symptoms, is_slower ? change.ratio : 1 / change.ratio, &outcomes, true, true});
    if (!finding.causes.front().is_blamed() && !outcomes.trials.empty()) {
        finding.summary.emplace_back(seen::DriftRemark::unexplained);
        for (const Intervention fresh : {Intervention::restart, Intervention::replay}) {
            const auto speedup = drifting.outcomes.speedup(fresh);
            if (!speedup || *speedup->low <= 1) continue;
            finding.summary.emplace_back(seen::Tried{fresh, speedup});
            break;
        }
    }
    return finding.sized(change.size());
}

/// The base by itself is a lone soak, and has only its experiments to tell it from the machine.
void add_shared_drift(const SoakedJob& base, std::vector<Finding>& findings) {
    if (!base.outcomes.speedup(Intervention::replay)) return;
    Report alone;
    judge_slowdown(base, {base.sure_step, base.sure_wall}, alone);
    const auto shared = [](const Evidence& own) {
        Evidence evidence{seen::Shared{}};
        std::ranges::copy_if(own, std::back_inserter(evidence), [](const Observation& one) {
            return find_in<seen::OtherSize>({one}) == nullptr;
        });
        return evidence;
    };
    for (Finding& finding : alone.findings) {
        if (finding.kind != FindingKind::drift) continue;
        finding.summary = shared(finding.summary);
        finding.side = Whose::both;
        findings.push_back(std::move(finding));
    }
    for (const Doubt& doubt : alone.unresolved) {
        findings.push_back({.summary = shared(doubt.summary), .side = Whose::both});
    }
}

void add_memory_findings(const MemoryChange& change, const SoakedJob& changed, JudgedSoak& judged) {
    std::optional<Finding> finding = finding_for(change);
    if (change.verdict == MemoryVerdict::unresolved) {
        judged.doubts.push_back({change.case_, name_of(Metric::memory), {seen::MemoryChanged{change}}});
    } else if (!finding) {
        finding = higher_peak(change);
    }
    if (!finding) return;
    if (change.verdict == MemoryVerdict::more) {
        finding->bytes_per_second = change.new_.leak() * change.steps / judged.report.seconds;
        // What is given back is of all the growth, so it must all be the change's.
        if (changed.outcomes.release != nullptr && is_growing(changed.symptoms.resident) &&
            change.base.leak() == 0) {
            finding->causes = causes_of_growth(changed.symptoms, changed.outcomes.release);
        }
    }
    judged.findings.push_back(std::move(*finding));
}

}  // namespace

JudgedSoak judge_paired_soak(const PairedSoakView& soak, const ComparePlan& plan, std::size_t cpus) {
    const PairedDrift drift(soak, plan);
    const SoakedJob base = soak.job_of(Whose::base, cpus);
    const SoakedJob changed = soak.job_of(Whose::new_, cpus);
    JudgedSoak judged{describe_paired_soak(soak, plan, base, changed), drift.change,
                      memory_change_in(soak, plan)};
    judged.report.fit = drift.fit;

    const seen::Drifted drifted{drift.change, soak.seconds(), drift.sudden_at};
    const std::optional<StepSplit> split = drift.split();
    if (drift.change.differs()) {
        const bool is_slower = drift.change.verdict == Verdict::slower;
        judged.findings.push_back(
            one_sided_drift(drifted, is_slower ? changed : base, is_slower ? base : changed, judged.memory));
        split->explain(judged.findings.back());
    } else if (drift.change.verdict == Verdict::unresolved) {
        judged.doubts.push_back({drift.change.case_, drift.change.pass, {drifted}});
    }
    if (auto widening = split ? split->widening(true) : std::nullopt) {
        judged.findings.push_back(std::move(*widening));
    }
    if (drift.change.verdict != Verdict::faster) add_shared_drift(base, judged.findings);
    if (judged.memory) add_memory_findings(*judged.memory, changed, judged);
    if (const auto step = changed.stretches.back()->nan_step) {
        judged.findings.push_back({.summary = {seen::NanLoss{*step, changed.soak.job.rate}}});
    }
    for (Finding& finding : judged.findings) finding.case_ = drift.change.case_;
    return judged;
}

}  // namespace backlash::analyzers
