#include <fmt/core.h>

#include <algorithm>

#include "analyzers/analysis.hpp"
#include "analyzers/drift/watch/process_samples.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

JobReport describe_job(const Record& record, const ProcessSamples& samples) {
    const WatchPlan& plan = samples.plan();
    JobReport job{.command = plan.command,
                  .pid = plan.pid,
                  .seconds = samples.seconds(),
                  .was_given_probe = plan.has_probe,
                  .flushes = plan.flushes,
                  .signals = samples.shifts_at(samples.seconds() * 0.4)};
    job.has_probe = std::ranges::any_of(
        samples.all(), [](const ProcessSample* one) { return one->flushing || one->allocator.in_use_bytes; });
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
    if (const auto& resident = samples.resident()) {
        job.memory = resident->growth;
    }
    return job;
}

}  // namespace

void analyse_watch(const Record& record, Report& report) {
    const auto* plan = record.first<WatchPlan>();
    if (plan == nullptr) {
        report.summary = "Nothing was watched.";
        return;
    }
    const ProcessSamples samples(record);
    report.context.machine = plan->machine;
    report.job = describe_job(record, samples);
    report.signals = samples.tracks();
    report.findings = standing_findings(samples, record);
    for (LoggedDrift& drift : judge_logs(record, {.threshold = plan->threshold}, report)) {
        add_watched_drift(std::move(drift), samples, report);
    }

    std::vector<std::string> phrases = log_verdicts(report);
    if (samples.all().size() < 3) {
        phrases.emplace_back("the job was too short to sample");
    } else if (report.findings.empty()) {
        phrases.emplace_back("nothing wrong was seen in its threads or its memory");
    }
    if (report.series.empty()) phrases.emplace_back("it showed no progress to judge drift by");
    if (!report.complete) phrases.emplace_back("the watch was cut short, or is still running");
    report.summary = as_sentence(phrases);
}

}  // namespace backlash::analyzers
