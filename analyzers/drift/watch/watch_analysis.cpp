// `watch` runs no experiment and no control kernel, so a cause is suspected at most.

#include <algorithm>
#include <cmath>

#include "analyzers/analysis.hpp"
#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/logs/log_findings.hpp"
#include "analyzers/drift/memory_finding.hpp"
#include "analyzers/drift/watch/sampled_job.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

JobReport describe_job(const Record& record, const SampledJob& sampled, const Symptoms& symptoms) {
    const WatchPlan& plan = sampled.plan;
    JobReport job{.command = plan.command,
                  .pid = plan.pid,
                  .seconds = sampled.seconds(),
                  .was_given_probe = plan.has_probe,
                  .flushes = plan.flushes,
                  .signals = symptoms.shifts};
    job.has_probe = std::ranges::any_of(sampled.samples, [](const ProcessSample* one) {
        return one->flushing || one->allocator.in_use_bytes;
    });
    if (const auto* end = record.first<End>()) job.seconds = end->seconds;
    if (const auto* ending = record.first<JobEnding>()) {
        job.status = ending->status;
        job.seconds = ending->seconds.value_or(job.seconds);
        job.threads = ending->threads;
    }
    for (const Runtimes* runtimes : record.all<Runtimes>()) {
        for (const std::string& path : runtimes->openmp) {
            if (!is_one_of(path, job.openmp)) job.openmp.push_back(path);
        }
    }
    if (symptoms.resident) job.memory = symptoms.resident->growth;
    return job;
}

std::optional<double> bytes_left_to(const SampledJob& job) {
    const auto available = job.plan.machine.available_bytes;
    if (!available || job.samples.empty()) return std::nullopt;
    const double counted_already = job.plan.was_started ? 0 : resident_in(job.samples.front());
    return *available + counted_already - resident_in(job.samples.back());
}

/// Gives a slowdown its causes and its kind, by what moved with it. Or says why it stays in doubt.
std::optional<Observation> attribute(LoggedDrift& drift, const SampledJob& job) {
    Finding& finding = drift.finding;
    Symptoms symptoms =
        job.symptoms_at(drift.onset_seconds.value_or(drift.onset_share * job.seconds()), drift.is_sudden);
    for (const auto& [name, shift] : drift.signals) symptoms.shifts[name] = shift;
    Blame blame = blame_by_signals({symptoms, *finding.ratio});
    finding.causes = std::move(blame.causes);
    if (!blame.owner && !drift.is_relative && finding.low < beyond_luck) {
        return seen::DriftRemark::no_signal_moved;
    }
    if (blame.owner != Owner::machine) return std::nullopt;

    const Cause& likeliest = finding.causes.front();
    const double share = likeliest.explains.value();
    if (share < decisive_share && std::pow(finding.low.value_or(1), 1 - share) >= beyond_luck) {
        return seen::MachinesPart{likeliest.cause, share};
    }
    finding.kind = FindingKind::environment;
    return std::nullopt;
}

/// The slowdowns come first. They are not the job's in one series and the machine's in another.
void add_watched_drifts(std::vector<LoggedDrift> drifts, const SampledJob& job, Report& report) {
    const auto leave_open = [&](Finding& finding, const Observation& why) {
        finding.summary.push_back(why);
        report.unresolved.push_back({"", timed::step, finding.summary});
    };
    std::vector<Finding> of_job;
    std::vector<Finding> of_machine;
    for (LoggedDrift& drift : drifts) {
        if (const auto doubt = attribute(drift, job)) {
            leave_open(drift.finding, *doubt);
        } else {
            (drift.finding.kind == FindingKind::drift ? of_job : of_machine)
                .push_back(std::move(drift.finding));
        }
    }
    for (Finding& finding : of_machine) {
        if (of_job.empty()) {
            finding.summary.insert(finding.summary.begin(), seen::DriftRemark::machine_slowed_it);
        } else {
            leave_open(finding, seen::DriftRemark::job_or_machine);
        }
    }
    const std::vector<Finding>& sure = of_job.empty() ? of_machine : of_job;
    report.findings.insert(report.findings.begin(), sure.begin(), sure.end());
}

}  // namespace

void analyse_watch(const Record& record, Report& report) {
    constexpr double early_share = 0.4;  // where there is no slowdown to divide the job
    if (record.first<WatchPlan>() == nullptr) return;
    const SampledJob job(record);
    const Symptoms symptoms = job.symptoms_at(early_share * job.seconds(), false);
    WatchResult& result = report.result.emplace<WatchResult>(
        WatchResult{{}, describe_job(record, job, symptoms), job.samples.size(), job.timeline.tracks()});
    // A replay has named its own.
    if (!report.context.machine) report.context.machine = job.plan.machine;
    std::ranges::move(standing_findings(job, record), std::back_inserter(report.findings));
    const auto growth = memory_finding(symptoms, nullptr, bytes_left_to(job));
    if (growth) report.findings.insert(report.findings.begin(), *growth);
    const auto* replayed_as = record.first<ExplainPlan>();
    const ExplainPlan plan =
        replayed_as != nullptr ? *replayed_as : ExplainPlan{.threshold = job.plan.threshold};
    std::vector<LoggedDrift> drifts = judge_logs(record, plan, result.output, report);
    // A column of the log tells of the same growth, and less of whose it is.
    std::erase_if(report.findings, [&](const Finding& finding) {
        return growth && finding.kind == FindingKind::memory && !finding.bytes_per_second;
    });
    add_replay(record, result.output, report);
    add_watched_drifts(std::move(drifts), job, report);
}

}  // namespace backlash::analyzers
