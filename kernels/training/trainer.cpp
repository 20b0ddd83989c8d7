#include "kernels/training/trainer.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/files.hpp"
#include "base/fingerprint.hpp"
#include "base/segment.hpp"
#include "kernels/step_builder.hpp"
#include "probes/process/float_mode.hpp"
#include "probes/process/process_files.hpp"
#include "records/samples/sketch.hpp"

namespace backlash::kernels {
namespace {

constexpr double ms_between_controls = 30;

std::int64_t smallest_batch(const Job& job) {
    return job.vary_shapes ? (job.batch + 1) / 2 : job.batch;
}

StepTimes averaged(StepTimes sums, std::int64_t steps) {
    const auto average = [&](double& sum) { sum = rounded(sum / static_cast<double>(steps)); };
    average(sums.step_ms);
    average(sums.batch);
    std::ranges::for_each(sums.part_ms, average);
    return sums;
}

}  // namespace

Trainer::Trainer(const Team& team, const Job& job)
    : team_(team), job_(job), workload_(job.model.empty() ? case_loop(job) : model_loop(job)) {
    // oneDNN generates some kernels at their first execution.
    for (const Stage& stage : workload_->stages()) {
        if (stage.part.pass) stage.run();
    }
}

JobPlan Trainer::plan() const {
    JobPlan plan;
    for (const Stage& stage : workload_->stages()) plan.parts.push_back(stage.part);
    if (const auto examples = workload_->examples()) {
        plan.steps_per_epoch =
            2 * static_cast<double>(*examples) / static_cast<double>(smallest_batch(job_) + job_.batch);
    }
    return plan;
}

StepTimes Trainer::empty_sums() const {
    return {0, std::vector<double>(workload_->stages().size()), 0};
}

void Trainer::step(StepTimes& sums) {
    const auto choices = static_cast<std::uint64_t>(job_.batch - smallest_batch(job_) + 1);
    const std::int64_t batch = job_.batch - static_cast<std::int64_t>(scramble(shape_seed_++) % choices);
    workload_->set_batch(batch);

    const Stopwatch watch;
    double so_far_ms = 0;
    auto part_ms = sums.part_ms.begin();
    for (const Stage& stage : workload_->stages()) {
        stage.run();
        const double now_ms = watch.ms();
        *part_ms++ += now_ms - std::exchange(so_far_ms, now_ms);
    }
    if (heap_fault_) heap_fault_->step();
    sums.step_ms += watch.ms();
    sums.batch += static_cast<double>(batch);
}

StepTimes Trainer::time_steps(std::int64_t steps) {
    StepTimes sums = empty_sums();
    for (std::int64_t i = 0; i < steps; ++i) step(sums);
    return averaged(sums, steps);
}

Trainer::OpenStretch& Trainer::open_stretch() {
    if (!watch_) watch_ = std::make_unique<Watch>(team_);
    if (!stretch_) stretch_ = {empty_sums(), primitives_created()};
    return *stretch_;
}

void Trainer::step_in_stretch() {
    OpenStretch& open = open_stretch();
    step(open.sums);
    ++open.steps;
    ++steps_;
    open.loss_sum += workload_->loss().value_or(0);
    if (!std::isfinite(open.loss_sum) && !nan_step_) nan_step_ = steps_;
    if (open.controlled_at_ms && open.sums.step_ms - *open.controlled_at_ms < ms_between_controls) return;
    open.controlled_at_ms = open.sums.step_ms;
    watch_->controls.run();
}

TrainingSample Trainer::train(const request::Steps& limits) {
    const OpenStretch& open = open_stretch();
    for (const Stopwatch watch; open.steps == 0 || (open.steps < limits.most && watch.ms() < limits.ms);) {
        step_in_stretch();
    }
    return take_stretch(false);
}

TurnSample Trainer::advance(const request::Advance& request) {
    if (!request.is_sampled) return {time_steps(request.steps)};
    const StepTimes before = open_stretch().sums;
    for (std::int64_t i = 0; i < request.steps; ++i) step_in_stretch();
    StepTimes own = stretch_->sums;
    own.step_ms -= before.step_ms;
    own.batch -= before.batch;
    std::ranges::transform(own.part_ms, before.part_ms, own.part_ms.begin(), std::minus());
    return {averaged(own, request.steps)};
}

TrainingSample Trainer::take_stretch(bool takes_turns) {
    if (!stretch_) throw InputError("no step was taken since the last stretch");
    const OpenStretch open = *std::exchange(stretch_, std::nullopt);
    const Controls::Times controls = watch_->controls.take();
    const auto per_step = [&](double sum) { return rounded(sum / static_cast<double>(open.steps)); };
    TrainingSample stretch{
        .steps = steps_,
        .pace = averaged(open.sums, open.steps),
        .nan_step = nan_step_,
        .arithmetic_ms = rounded(controls.arithmetic_ms),
        .memory_ms = rounded(controls.memory_ms),
        .creations = per_step(static_cast<double>(primitives_created() - open.created_before))};
    if (workload_->loss() && std::isfinite(open.loss_sum)) stretch.loss = per_step(open.loss_sum);
    watch_->sampler.sample(stretch, *workload_,
                           takes_turns ? std::optional(open.sums.step_ms) : std::nullopt);
    return stretch;
}

Outputs Trainer::digest() const {
    Outputs outputs;
    for (const auto& [name, values] : workload_->results()) outputs[name] = sketch(values);
    return outputs;
}

std::size_t Trainer::state_bytes() const {
    std::size_t bytes = 0;
    for (const std::span<std::byte> piece : workload_->state()) bytes += piece.size();
    return bytes;
}

void Trainer::copy_state(int snapshot, Way way) {
    const Segment memory(snapshot);
    std::span<std::byte> rest = memory.bytes();
    if (rest.size() != state_bytes()) throw MeasurementError("the snapshot is of another model");
    for (const std::span<std::byte> piece : workload_->state()) {
        const std::span<std::byte> kept = rest.first(piece.size());
        std::ranges::copy(way == Way::out ? piece : kept, (way == Way::out ? kept : piece).begin());
        rest = rest.subspan(piece.size());
    }
}

TurnSample Trainer::resume(const request::Resume& request) {
    copy_state(request.snapshot, Way::in);
    shape_seed_ = request.shape_seed;
    const Team::Masks masks = team_.masks();
    if (request.pin && !team_.place(team_.first_masks())) {
        team_.place(masks);
        throw Unsupported("the threads may no longer run where they began");
    }
    const bool flushed = probes::flushes_denormals();
    if (request.flush) set_flushing_on_every_thread(true);
    const bool varied = std::exchange(job_.vary_shapes, job_.vary_shapes && !request.fixed_shapes);

    if (request.warmup_steps > 0) time_steps(request.warmup_steps);
    const probes::WaitTimer waits(getpid());
    const Stopwatch watch;
    TurnSample turn{time_steps(request.steps)};
    turn.waiting = waits.share_of(watch.ms(), 1);

    job_.vary_shapes = varied;
    if (request.flush) set_flushing_on_every_thread(flushed);
    if (request.pin) team_.place(masks);
    return turn;
}

std::optional<double> Trainer::evaluate(int snapshot) {
    copy_state(snapshot, Way::in);
    team_.place(team_.first_masks());  // threads that share a CPU could take minutes
    return workload_->test_accuracy();
}

void Trainer::plant(const request::Plant& request) {
    switch (request.fault) {
        case Fault::leak:
        case Fault::fragmentation: heap_fault_.emplace(request.fault, request.bytes_per_step); break;
        // Gradients vanish, as when a loss scale has backed off too far.
        case Fault::denormals: workload_->scale_loss(std::numeric_limits<float>::min()); break;
        case Fault::affinity: team_.place(Team::Masks(team_.size(), {team_.first_cpus().front()})); break;
        case Fault::churn:
            // As if the shapes far outnumbered the cache's places.
            job_.vary_shapes = true;
            set_primitive_cache_capacity(static_cast<int>(workload_->stages().size()));
            break;
        case Fault::neighbour: throw InputError("a neighbour is another process");
    }
}

}  // namespace backlash::kernels
