// `watch` runs no experiment and no control kernel, so a cause is suspected at most.

#include <algorithm>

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
    const auto resident_in = [](const ProcessSample* sample) {
        return sample->allocator.resident_bytes.value_or(0);
    };
    const double counted_already = job.plan.was_started ? 0 : resident_in(job.samples.front());
    return *available + counted_already - resident_in(job.samples.back());
}

/// As `drift`, as the machine's, or as a doubt, by what moved with it.
void add_watched_drift(LoggedDrift drift, const SampledJob& job, Report& report) {
    Finding& finding = drift.finding;
    Symptoms symptoms =
        job.symptoms_at(drift.onset_seconds.value_or(drift.onset_share * job.seconds()), drift.is_sudden);
    for (const auto& [name, shift] : drift.signals) symptoms.shifts[name] = shift;
    Inquiry inquiry{symptoms, *finding.ratio};
    // Memory that grows is not reason enough to blame the job for what its machine may have done.
    const bool has_own_sign = std::ranges::any_of(judge_causes(inquiry, Owner::job), [](const Cause& cause) {
        return cause.is_blamed() && find_in<seen::Grown>(cause.evidence) == nullptr;
    });
    inquiry.is_jobs_own =
        has_own_sign || std::ranges::none_of(judge_causes(inquiry, Owner::machine), &Cause::is_blamed);
    if (!drift.is_relative && !has_own_sign && inquiry.is_jobs_own && finding.low < beyond_luck) {
        finding.summary.emplace_back(seen::DriftRemark::no_signal_moved);
        report.unresolved.push_back({"", timed::step, finding.summary});
        return;
    }
    finding.causes = judge_causes(inquiry);
    if (!inquiry.is_jobs_own) {
        finding.kind = FindingKind::environment;
        finding.summary.insert(finding.summary.begin(), seen::DriftRemark::machine_slowed_it);
    }
    const auto is_no_drift = [](const Finding& other) { return other.kind != FindingKind::drift; };
    report.findings.insert(std::ranges::find_if(report.findings, is_no_drift), std::move(finding));
}

}  // namespace

void analyse_watch(const Record& record, Report& report) {
    constexpr double early_share = 0.4;  // where there is no slowdown to divide the job
    if (record.first<WatchPlan>() == nullptr) return;
    const SampledJob job(record);
    const Symptoms symptoms = job.symptoms_at(early_share * job.seconds(), false);
    WatchResult& result = report.result.emplace<WatchResult>(
        WatchResult{{}, describe_job(record, job, symptoms), job.samples.size(), job.timeline.tracks()});
    report.context.machine = job.plan.machine;
    report.findings = standing_findings(job, record);
    if (auto finding = memory_finding(symptoms, nullptr, bytes_left_to(job))) {
        report.findings.insert(report.findings.begin(), std::move(*finding));
    }
    for (LoggedDrift& drift : judge_logs(record, {.threshold = job.plan.threshold}, result.output, report)) {
        add_watched_drift(std::move(drift), job, report);
    }
}

}  // namespace backlash::analyzers
