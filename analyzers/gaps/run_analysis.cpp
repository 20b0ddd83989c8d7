#include <algorithm>
#include <map>

#include "analyzers/analysis.hpp"
#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/gaps/case_report.hpp"
#include "analyzers/gaps/gap_finding.hpp"
#include "analyzers/gaps/job_share.hpp"
#include "analyzers/gaps/roofline.hpp"
#include "analyzers/gaps/rounds.hpp"
#include "analyzers/machine/environment.hpp"
#include "analyzers/sharding.hpp"
#include "records/samples/shards.hpp"

namespace backlash::analyzers {
namespace {

/// A record's entries about one case.
struct CaseEntries {
    const RecordPart* part = nullptr;  // that measured it
    const Measurement* measurement = nullptr;
    const Omission* omission = nullptr;
    const Investigation* investigation = nullptr;
    std::vector<Trial> trials;  // without warm-up
};

std::vector<CaseEntries> by_case(const Record& record, const std::vector<RecordPart>& parts,
                                 const RunPlan& plan) {
    std::vector<CaseEntries> cases(plan.cases.size());
    for (const RecordPart& part : parts) {
        for (const Entry& entry : part.entries) {
            const auto* measurement = std::get_if<Measurement>(&entry);
            if (measurement != nullptr) cases.at(measurement->index) = {&part, measurement};
        }
    }
    for (const auto* entry : record.all<Omission>()) cases.at(entry->index).omission = entry;
    for (const auto* entry : record.all<Investigation>()) cases.at(entry->index).investigation = entry;
    for (const auto* entry : record.all<Trial>()) {
        cases.at(entry->index).trials.push_back(without_warmup(*entry));
    }
    return cases;
}

CaseReport unmeasured(const PlannedCase& planned, const CaseEntries& entries) {
    CaseReport report{
        .id = planned.id, .name = planned.name, .repeats = planned.repeats, .skipped = planned.skipped};
    if (entries.omission != nullptr) {
        report.skipped = entries.omission->skipped;
        report.error = entries.omission->error;
    } else if (entries.measurement == nullptr && !planned.skipped) {
        report.skipped = "the run ended before it";
    }
    return report;
}

void note_contention(const Record& record, Report& report) {
    Series waits;
    for (const Measurement* measurement : record.all<Measurement>()) {
        if (is_disturbed(measurement->waiting)) waits.push_back(*measurement->waiting);
    }
    if (!waits.empty()) {
        report.findings.push_back(
            note_on(causes::contention.name, seen::KeptWaiting{stats::median(waits), waits.size()}));
    }
}

/// Only where repeat counts say that the cases are a network, and all of it was measured.
void add_network_step(RunResult& run) {
    if (std::ranges::all_of(run.cases, [](const CaseReport& entry) { return entry.repeats == 1; })) return;
    const auto sum_of = [&](std::optional<double> CaseReport::*ms) -> std::optional<double> {
        double total = 0;
        for (const CaseReport& entry : run.cases) {
            if (!(entry.*ms)) return std::nullopt;
            total += *(entry.*ms) * static_cast<double>(entry.repeats);
        }
        return total;
    };
    run.network_step_ms = sum_of(&CaseReport::step_ms);
    // All ends at once, since the machine's speed moves the layers together.
    run.network_step_low = sum_of(&CaseReport::step_low);
    run.network_step_high = sum_of(&CaseReport::step_high);
}

/// As first measured on each kind of machine, and raised where a kernel was faster.
Named<Limits> roofs_by_machine(const std::vector<CaseEntries>& cases, const RunPlan& plan) {
    Named<Limits> roofs;
    for (const CaseEntries& entries : cases) {
        if (entries.measurement == nullptr) continue;
        const std::string machine = machine_name(*entries.part->context);
        if (!roofs.contains(machine)) roofs[machine] = *entries.part->limits;
        raise_peak(roofs[machine], plan.cases[entries.measurement->index].layer(), entries.measurement->own);
    }
    return roofs;
}

/// The notes on the setting stay in front, since they bear on every figure.
void weigh_for_suite(const RunResult& run, std::vector<Finding>& findings) {
    const JobLength step{run.network_step_ms.value(), JobTime::suite};
    std::map<std::string, double> layer_ms;
    for (const CaseReport& entry : run.cases) {
        layer_ms[entry.id] += entry.step_ms.value() * static_cast<double>(entry.repeats);
    }
    for (Finding& finding : findings) {
        if (finding.remedy) {
            finding.remedy->job = gain_for_job(*finding.remedy, layer_ms.at(*finding.case_), step);
        }
    }
    rank_for_job(findings, step);
    std::ranges::stable_sort(findings, {},
                             [](const Finding& finding) { return finding.lost_share.has_value(); });
}

void analyse_cases(const Record& record, const RunPlan& plan, RunResult& run, Report& report) {
    const std::vector<RecordPart> parts = record_parts(record);
    const std::vector<CaseEntries> cases = by_case(record, parts, plan);
    const Named<Limits> roofs = roofs_by_machine(cases, plan);
    if (report.context.limits && roofs.size() == 1) report.context.limits = roofs.begin()->second;

    std::vector<Finding> gaps;
    for (std::size_t index = 0; index < cases.size(); ++index) {
        const CaseEntries& entries = cases[index];
        CaseReport& result = run.cases.emplace_back(unmeasured(plan.cases[index], entries));
        if (entries.measurement == nullptr) continue;

        const Case& layer = plan.cases[index].layer();
        const Context& context = *entries.part->context;
        fill_passes(result, layer, *entries.measurement, roofs.at(machine_name(context)));
        result.sweep = sweep_of(layer, result, entries.trials, context.threads);
        const Measurement steady = without_warmup(*entries.measurement);
        // Against the limits as they were measured, like the run when it chose what to investigate.
        const Assessment assessment = assess(layer, steady, *entries.part->limits, plan.gap);
        for (const Gap& gap : assessment.gaps) {
            gaps.push_back(
                gap_finding({layer, steady, gap, entries.trials, entries.investigation, context}, plan));
        }
        report.unresolved.insert(report.unresolved.end(), assessment.doubts.begin(), assessment.doubts.end());
    }
    std::ranges::stable_sort(gaps, std::greater(), &Finding::lost_ms);
    report.findings.insert(report.findings.end(), gaps.begin(), gaps.end());
    assign_cases(record, report, run.cases);
}

}  // namespace

void analyse_run(const Record& record, Report& report) {
    RunResult& run = report.result.emplace<RunResult>();
    note_contention(record, report);
    if (const auto* plan = record.first<RunPlan>()) analyse_cases(record, *plan, run, report);
    note_emulation(run.cases, report);
    if (is_of_one_piece(record)) add_network_step(run);
    if (run.network_step_ms) weigh_for_suite(run, report.findings);
}

}  // namespace backlash::analyzers
