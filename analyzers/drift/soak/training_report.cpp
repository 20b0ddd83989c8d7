#include <algorithm>

#include "analyzers/drift/soak/soak_findings.hpp"
#include "analyzers/gaps/roofline.hpp"

namespace backlash::analyzers {
namespace {

double median_over(const Timeline& timeline, const std::function<double(const StepTimes&)>& read) {
    Series values;
    for (const TrainingSample* stretch : timeline.stretches()) values.push_back(read(stretch->pace));
    return stats::median(values);
}

/// The least time that the machine needs for a part, at the run's mean batch.
std::optional<double> roof_ms(const Part& part, const SoakEvidence& evidence, double batch) {
    const auto* limits = evidence.record.first<Limits>();
    const auto layer = try_parse_case(part.case_.value_or(""));
    if (limits == nullptr || !layer) return std::nullopt;
    return roof_of(*layer, part.pass.value_or(""), *limits).ms * static_cast<double>(part.repeats) * batch /
           static_cast<double>(evidence.soak().job.batch);
}

void describe_parts(const SoakEvidence& evidence, double batch, TrainingReport& training) {
    const std::vector<Part>& parts = evidence.soak().plan.parts;
    double in_kernels = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const Part& part = parts[i];
        // A median share, since the medians of the parts' times need not add up to the step's.
        const double share = median_over(
            evidence.timeline, [&](const StepTimes& pace) { return pace.part_ms.at(i) / pace.step_ms; });
        PartReport report{part.name, part.phase, part.case_, part.pass, part.impl, share * training.step_ms,
                          share};
        if (const auto roof = roof_ms(part, evidence, batch); roof && share > 0) {
            report.roofline_share = std::min(*roof / report.ms, 1.0);
            training.roofline_share = training.roofline_share.value_or(0) + share * *report.roofline_share;
        }
        training.parts.push_back(report);
        training.phase_shares[name_of(part.phase)] += share;
        if (part.phase != Phase::creation && part.phase != Phase::other) in_kernels += share;
    }
    training.outside_kernels = std::max(1 - in_kernels, 0.0);
}

/// The wall time that no step accounts for.
double probe_share(const Timeline& timeline) {
    const TrainingSample* before = &timeline.first();
    double stepping_ms = 0;
    for (const TrainingSample* stretch : timeline.stretches()) {
        stepping_ms += stretch->pace.step_ms *
                       static_cast<double>(stretch->steps - std::exchange(before, stretch)->steps);
    }
    const double wall_ms = (before->seconds - timeline.first().seconds) * 1000;
    return wall_ms > 0 ? std::max(1 - stepping_ms / wall_ms, 0.0) : 0;
}

}  // namespace

TrainingReport describe_training(const SoakEvidence& evidence) {
    const Timeline& timeline = evidence.timeline;
    const TrainingSample& last = *timeline.stretches().back();
    TrainingReport training{.job = evidence.soak().job,
                            .steps = last.steps,
                            .steps_per_epoch = evidence.soak().plan.steps_per_epoch,
                            .seconds = last.seconds,
                            .step_ms = median_over(timeline, &StepTimes::step_ms),
                            .first_loss = timeline.first().loss,
                            .last_loss = last.loss,
                            .nan_step = last.nan_step,
                            .probe_share = probe_share(timeline),
                            .signals = evidence.symptoms.shifts};
    const double batch = median_over(timeline, &StepTimes::batch);
    if (training.steps_per_epoch) {
        training.epochs = static_cast<double>(last.steps) / *training.steps_per_epoch;
        training.samples_per_second = batch / training.step_ms * 1000;
    }
    if (const auto* evaluation = evidence.record.first<Evaluation>()) {
        training.test_accuracy = evaluation->test_accuracy;
    }
    if (evidence.symptoms.resident) training.memory = evidence.symptoms.resident->growth;
    describe_parts(evidence, batch, training);
    return training;
}

Named<Track> tracks_of(const Timeline& timeline) {
    Named<Track> tracks;
    for (const auto& [name, signal] : signals_of(timeline)) tracks[name] = timeline.track_of(signal);
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::update, Phase::creation}) {
        tracks[name_of(phase)] = timeline.track_of(
            [&](const TrainingSample& one) { return phase_ms(one.pace, timeline.soak(), phase); });
    }
    for (std::size_t thread = 0; thread < timeline.first().threads.size(); ++thread) {
        tracks["thread_" + std::to_string(thread)] =
            timeline.track_of([&](const TrainingSample& one) -> std::optional<double> {
                return thread < one.threads.size() ? one.threads[thread].cpu : std::nullopt;
            });
    }
    return tracks;
}

std::vector<SeriesReport> describe_series(const Timeline& timeline) {
    const SoakPlan& soak = timeline.soak();
    std::vector<SeriesReport> series{timeline.charted_step("step", true)};
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::update}) {
        if (std::ranges::count(soak.plan.parts, phase, &Part::phase) == 0) continue;
        const Signal ms = [&](const TrainingSample& one) { return phase_ms(one.pace, soak, phase); };
        series.push_back(timeline.report_of(name_of(phase), timeline.against_controls(ms)));
    }
    series.push_back(timeline.charted_step("wall", false));
    series.push_back(
        timeline.report_of("arithmetic control", timeline.trend_of(&TrainingSample::arithmetic_ms)));
    series.push_back(timeline.report_of("memory control", timeline.trend_of(&TrainingSample::memory_ms)));
    for (std::size_t i = 0; i < soak.plan.parts.size(); ++i) {
        const Part& part = soak.plan.parts[i];
        if (!part.pass) continue;
        const Signal ms = [&](const TrainingSample& one) { return one.pace.part_ms.at(i) / one.pace.batch; };
        series.push_back(timeline.report_of(part.name + " " + *part.pass, timeline.against_controls(ms)));
    }
    return series;
}

}  // namespace backlash::analyzers
