#include <algorithm>
#include <cmath>

#include "analyzers/analysis.hpp"
#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/memory_finding.hpp"
#include "analyzers/drift/watch/kept_memory.hpp"
#include "analyzers/drift/watch/watched_drift.hpp"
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
    job.proves = plan.proves;
    if (sampled.steps.is_counted && !sampled.steps.spans.empty()) {
        job.steps = std::llround(sampled.steps.spans.back().label);
    }
    for (const JudgedTrial& one : sampled.trials) {
        const SoakTrial& trial = one.live->trial;
        if (trial.what != Intervention::trim) {
            job.experiments.push_back({trial.what, one.gain, trial.changed.size(), trial.dropped});
        }
    }
    if (const auto* ending = record.first<ProfileEnding>()) job.fault = ending->fault;
    if (symptoms.resident) job.memory = symptoms.resident->growth;
    return job;
}

std::optional<double> bytes_left_to(const SampledJob& job) {
    const auto available = job.plan.machine.available_bytes;
    if (!available || job.samples.empty()) return std::nullopt;
    const double counted_already = job.plan.was_started ? 0 : resident_in(job.samples.front());
    return *available + counted_already - resident_in(job.samples.back());
}

bool is_confirmed_in(const Report& report, const DriftCause& candidate) {
    return std::ranges::any_of(report.findings, [&](const Finding& finding) {
        return std::ranges::any_of(finding.causes, [&](const Cause& cause) {
            return cause.cause == candidate.name && cause.status == Status::confirmed;
        });
    });
}

/// What an experiment gains counts also where no slowdown was seen to begin.
void add_standing_proofs(const SampledJob& job, const Symptoms& symptoms, Report& report) {
    for (const DriftCause& candidate : causes::all()) {
        const auto tried =
            candidate.live ? last_trial(job.trials, candidate.live->what, job.plan.threshold) : std::nullopt;
        const auto [trial, gain, has_cured] = tried.value_or(JudgedTrial{});
        if (!gain || !matters(*gain, job.plan.threshold)) continue;
        auto note = std::ranges::find_if(report.findings, [&](const Finding& finding) {
            return !finding.ratio && !finding.causes.empty() &&
                   finding.causes.front().cause == candidate.name &&
                   find_in<seen::Crowded>(finding.summary) != nullptr;
        });
        if (note == report.findings.end()) {
            // Fewer threads also win beside other work, so there the crowding must have been seen.
            const bool is_gc = candidate.name == std::string(causes::gc.name);
            if (is_confirmed_in(report, candidate) || (!is_gc && trial->trial.what != Intervention::flush)) {
                continue;
            }
            const Observation claim =
                is_gc ? Observation(seen::TimeIn{seen::TimeIn::What::collector, symptoms.late("gc_share")})
                      : seen::Denormals{};
            note = report.findings.insert(note, {.summary = {claim}, .causes = {{}}});
        }
        Cause& cause = note->causes.front();
        cause.status = Status::confirmed;
        cause.evidence.emplace_back(
            seen::Tried{.what = trial->trial.what, .speedup = gain, .threads = trial->threads});
        cause.code = candidate.live->code(*trial);
        cause = candidate.named(cause);
    }
}

/// The job's own lines and our count of its steps show the same slowdown twice.
std::vector<LoggedDrift> drifts_in_series(const SampledJob& job, const Record& record, LogResult& log,
                                          Report& report) {
    const auto* replayed_as = record.first<ExplainPlan>();
    const ExplainPlan plan =
        replayed_as != nullptr ? *replayed_as : ExplainPlan{.threshold = job.plan.threshold};
    std::vector<const LoggedSeries*> printed;
    for (const LoggedSeries& series : job.progress) printed.push_back(&series);
    std::vector<LoggedDrift> drifts = judge_logs(record, printed, plan, log, report);
    if (!job.steps.is_counted || job.steps.spans.empty()) return drifts;
    const bool has_bound = std::ranges::any_of(
        log.series, [](const SeriesReport& one) { return one.speaks_for_the_job && one.none_above; });
    Report own;
    std::vector<LoggedDrift> counted = judge_series(job.steps.series(), {plan.threshold}, log, own);
    if (!drifts.empty()) return drifts;
    // The counted steps have the better word, unless they can tell nothing and the printed ones can.
    if (!has_bound || log.series.back().verdict != SeriesVerdict::unsure) {
        drop_doubts_about_the_step(report);
        std::ranges::move(own.unresolved, std::back_inserter(report.unresolved));
    }
    return counted;
}

}  // namespace

void analyse_watch(const Record& record, Report& report) {
    constexpr double early_share = 0.4;  // where there is no slowdown to divide the job
    if (record.first<WatchPlan>() == nullptr) return;
    const SampledJob job(record);
    Symptoms symptoms = job.symptoms_at(early_share * job.seconds(), false);
    symptoms.kept = kept_memory_in(job, record);
    WatchResult& result = report.result.emplace<WatchResult>(
        WatchResult{{}, describe_job(record, job, symptoms), job.samples.size(), job.timeline.tracks()});
    for (const auto& [name, track] : job.steps.phases()) result.signals[name] = track;
    // A replay has named its own.
    if (!report.context.machine) report.context.machine = job.plan.machine;
    std::ranges::move(standing_findings(job, symptoms, record), std::back_inserter(report.findings));
    const auto growth = memory_finding(symptoms, nullptr, bytes_left_to(job));
    if (growth) report.findings.insert(report.findings.begin(), *growth);
    std::vector<LoggedDrift> drifts = drifts_in_series(job, record, result.output, report);
    // A column of the log tells of the same growth, and less of whose it is.
    std::erase_if(report.findings, [&](const Finding& finding) {
        return growth && finding.kind == FindingKind::memory && !finding.bytes_per_second;
    });
    add_replay(record, result.output, report);
    add_watched_drifts(std::move(drifts), job, record, result.output, report);
    add_standing_proofs(job, symptoms, report);
}

}  // namespace backlash::analyzers
