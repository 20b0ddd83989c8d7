#include <fmt/core.h>

#include <algorithm>

#include "analyzers/analysis.hpp"
#include "analyzers/drift/soak/soak_findings.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

/// What the analysis takes for granted, and a record that was edited may not hold to.
void check_stretches(const Record& record, const SoakPlan& soak) {
    const auto is_sound = [&](const StepTimes& pace) {
        return pace.step_ms > 0 && pace.batch > 0 && pace.part_ms.size() == soak.plan.parts.size() &&
               std::ranges::all_of(pace.part_ms, [](double ms) { return ms >= 0; });
    };
    bool sound = soak.job.batch > 0 && soak.threshold > 0;
    double seconds = 0;
    for (const TrainingSample* stretch : record.all<TrainingSample>()) {
        sound = sound && is_sound(stretch->pace) && stretch->arithmetic_ms > 0 && stretch->memory_ms > 0 &&
                stretch->seconds >= std::exchange(seconds, stretch->seconds);
    }
    for (const SoakTrial* trial : record.all<SoakTrial>()) {
        sound = sound && std::ranges::all_of(trial->base, is_sound, &TurnSample::pace) &&
                std::ranges::all_of(trial->changed, is_sound, &TurnSample::pace);
    }
    if (!sound) throw std::invalid_argument("some stretches are out of order, or lack their times");
}

const Finding* first_of(FindingKind kind, const Report& report) {
    const auto found = std::ranges::find(report.findings, kind, &Finding::kind);
    return found != report.findings.end() ? &*found : nullptr;
}

std::string blame_in(const Finding& finding) {
    std::vector<std::string> confirmed;
    for (const Cause& cause : finding.causes) {
        if (cause.status == Status::confirmed) {
            confirmed.push_back(spaced(name_of(cause.cause)));
        }
    }
    return confirmed.empty() ? "no cause confirmed" : "cause: " + listed(confirmed);
}

std::string soak_sentence(const Report& report, const Timeline& timeline) {
    const TrainingReport& training = *report.training;
    const std::string run = fmt::format("{} in {}", counted(static_cast<std::size_t>(training.steps), "step"),
                                        clock_time(training.seconds));
    std::vector<std::string> parts;
    if (const Finding* drift = first_of(FindingKind::drift, report)) {
        parts.push_back(fmt::format("The job became {} slower over {} ({})", times(*drift->ratio), run,
                                    blame_in(*drift)));
    } else if (timeline.step().shape == SeriesShape::too_short) {
        parts.push_back(fmt::format("A run of {} is too short to judge drift", run));
    } else {
        parts.push_back(
            fmt::format("No drift {} {}", report.unresolved.empty() ? "over" : "is certain over", run));
    }
    for (const Finding& finding : report.findings) {
        if (finding.kind == FindingKind::memory) {
            parts.push_back(fmt::format("memory keeps growing ({})", blame_in(finding)));
        }
        if (finding.kind == FindingKind::environment && finding.onset && finding.ratio) {
            parts.push_back(
                fmt::format("the machine slowed it {} ({})", times(*finding.ratio), blame_in(finding)));
        }
    }
    if (training.nan_step) parts.push_back(fmt::format("the loss turned NaN at step {}", *training.nan_step));
    if (training.error) parts.emplace_back("the worker failed");
    if (!report.complete) parts.emplace_back("the soak was cut short, or is still running");
    return join(parts, "; ") + ".";
}

}  // namespace

void analyse_soak(const Record& record, Report& report) {
    const auto* failure = record.first<Omission>();
    const auto* soak = record.first<SoakPlan>();
    if (soak == nullptr || record.first<TrainingSample>() == nullptr) {
        report.summary = failure != nullptr ? "Nothing was measured: " + failure->error.value_or("")
                                            : "Nothing was measured.";
        return;
    }
    check_stretches(record, *soak);
    const SoakEvidence evidence(record);
    report.training = describe_training(evidence);
    if (failure != nullptr) report.training->error = failure->error;
    report.series = describe_series(evidence.timeline);
    report.signals = tracks_of(evidence.timeline);

    const std::vector<Finding> of_setting = std::exchange(report.findings, {});
    judge_slowdown(evidence, report);
    if (auto finding = memory_finding(evidence)) report.findings.push_back(std::move(*finding));
    add_training_notes(evidence, report);
    report.findings.insert(report.findings.end(), of_setting.begin(), of_setting.end());
    report.summary = soak_sentence(report, evidence.timeline);
}

}  // namespace backlash::analyzers
