#include <algorithm>

#include "analyzers/drift/soak/soaked_job.hpp"
#include "analyzers/gaps/roofline.hpp"

namespace backlash::analyzers {
namespace {

double median_over(const SoakedJob& job, const std::function<double(const StepTimes&)>& read) {
    return stats::median(column_of(job.stretches, [&](const TrainingSample& one) { return read(one.pace); }));
}

/// The least time that the machine needs for a part, at the run's mean batch.
std::optional<double> roof_ms(const Part& part, const Job& job, const Limits* limits, double batch) {
    const auto layer = try_parse_case(part.case_.value_or(""));
    if (limits == nullptr || !layer || !layer->passes.contains(part.pass.value_or(""))) return std::nullopt;
    return roof_of(*layer, part.pass.value_or(""), *limits).ms * static_cast<double>(part.repeats) * batch /
           static_cast<double>(job.batch);
}

void describe_parts(const SoakedJob& job, const Limits* limits, double batch, TrainingReport& training) {
    const std::vector<Part>& parts = job.soak.plan.parts;
    double in_kernels = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const Part& part = parts[i];
        // A median share, since the medians of the parts' times need not add up to the step's.
        const double share =
            median_over(job, [&](const StepTimes& pace) { return pace.part_ms.at(i) / pace.step_ms; });
        PartReport report{part.name, part.phase, part.case_, part.pass, part.impl, share * training.step_ms,
                          share};
        if (const auto roof = roof_ms(part, job.soak.job, limits, batch); roof && share > 0) {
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
double probe_share(const SoakedJob& job) {
    const TrainingSample* before = &job.first;
    double stepping_ms = 0;
    for (const TrainingSample* stretch : job.stretches) {
        stepping_ms += stretch->pace.step_ms *
                       static_cast<double>(stretch->steps - std::exchange(before, stretch)->steps);
    }
    const double wall_ms = (before->seconds - job.first.seconds) * 1000;
    return wall_ms > 0 ? std::max(1 - stepping_ms / wall_ms, 0.0) : 0;
}

TrainingReport describe_training(const SoakedJob& job, const Record& record) {
    const TrainingSample& last = *job.stretches.back();
    TrainingReport training{.job = job.soak.job,
                            .steps = last.steps,
                            .steps_per_epoch = job.soak.plan.steps_per_epoch,
                            .seconds = last.seconds,
                            .step_ms = median_over(job, &StepTimes::step_ms),
                            .first_loss = job.first.loss,
                            .last_loss = last.loss,
                            .nan_step = last.nan_step,
                            .probe_share = probe_share(job),
                            .signals = job.symptoms.shifts};
    const double batch = median_over(job, &StepTimes::batch);
    if (training.steps_per_epoch) {
        training.epochs = static_cast<double>(last.steps) / *training.steps_per_epoch;
        training.samples_per_second = batch / training.step_ms * 1000;
    }
    if (const auto* evaluation = record.first<Evaluation>()) {
        training.test_accuracy = evaluation->test_accuracy;
    }
    if (job.symptoms.resident) training.memory = job.symptoms.resident->growth;
    describe_parts(job, record.first<Limits>(), batch, training);
    training.experiments = job.outcomes.reports();
    return training;
}

std::vector<SeriesReport> describe_series(const SoakedJob& job) {
    const Timeline& timeline = job.timeline;
    const std::vector<Part>& parts = job.soak.plan.parts;
    std::vector<SeriesReport> all;
    // The chart has the step alone.
    const auto add_uncharted = [&](SeriesReport series) {
        series.track = {};
        series.seconds = {};
        all.push_back(std::move(series));
    };
    all.push_back(job.sure_step);
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::update}) {
        if (std::ranges::count(parts, phase, &Part::phase) == 0) continue;
        add_uncharted(job.against_controls(name_of(phase), timeline.series.at(name_of(phase))));
    }
    all.push_back(job.sure_wall);
    if (job.stalls) add_uncharted(*job.stalls);
    add_uncharted(job.as_timed("arithmetic control", timeline.signals.at("arithmetic_control_ms")));
    add_uncharted(job.as_timed("memory control", timeline.signals.at("memory_control_ms")));
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (!parts[i].pass) continue;
        const auto ms = [&](const TrainingSample& one) { return one.pace.part_ms[i] / one.pace.batch; };
        add_uncharted(
            job.against_controls(parts[i].name + " " + *parts[i].pass, column_of(job.stretches, ms)));
    }
    return all;
}

}  // namespace

SoakResult describe_soak(const SoakedJob& job, const Record& record) {
    return {describe_training(job, record), describe_series(job), job.tracks()};
}

}  // namespace backlash::analyzers
