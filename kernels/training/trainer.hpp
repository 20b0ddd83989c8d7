#pragma once

#include "kernels/faults/heap_faults.hpp"
#include "kernels/training/controls.hpp"
#include "kernels/training/sampler.hpp"
#include "records/samples/protocol.hpp"

namespace backlash::kernels {

/// The worker's side of training. records/samples/protocol.hpp says what each request means.
class Trainer {
public:
    Trainer(const Team& team, const Job& job);

    JobPlan plan() const;
    TrainingSample train(const request::Steps& limits);
    TurnSample advance(const request::Advance& request);
    TrainingSample take_stretch(bool takes_turns);
    Outputs digest() const;
    std::size_t state_bytes() const;
    void save(int snapshot) { copy_state(snapshot, Way::out); }
    TurnSample resume(const request::Resume& request);
    std::optional<double> evaluate(int snapshot);
    void plant(const request::Plant& request);

    /// Steps alone, with no control, probe or snapshot between them.
    StepTimes time_steps(std::int64_t steps);

private:
    /// What is only made when a stretch begins: a process for pairs or experiments needs none of it.
    struct Watch {
        explicit Watch(const Team& team) : controls(team), sampler(team) {}

        Controls controls;
        Sampler sampler;
    };

    struct OpenStretch {
        StepTimes sums;
        std::int64_t created_before = 0;
        std::int64_t steps = 0;
        double loss_sum = 0;
        std::optional<double> controlled_at_ms;
    };

    OpenStretch& open_stretch();
    void step_in_stretch();
    /// Adds to sums, which `averaged` turns into a pace.
    void step(StepTimes& sums);
    StepTimes empty_sums() const;
    enum class Way { in, out };
    void copy_state(int snapshot, Way way);

    const Team& team_;
    Job job_;
    std::unique_ptr<Workload> workload_;
    std::unique_ptr<Watch> watch_;
    std::optional<OpenStretch> stretch_;
    std::optional<HeapFault> heap_fault_;
    std::int64_t steps_ = 0;
    std::int64_t shape_seed_ = 0;
    std::optional<std::int64_t> nan_step_;
};

}  // namespace backlash::kernels
