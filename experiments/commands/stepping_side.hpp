#pragma once

#include <random>

#include "experiments/commands/heap_luck.hpp"
#include "experiments/commands/paused_job.hpp"
#include "experiments/sides/side.hpp"

namespace backlash::experiments {

/// A job that is held at the end of a step, and stopped, between its turns.
class SteppingSide : public SoakSide {
public:
    SteppingSide(const JobProgram& program, const Launch& launch);

    enum class Start { going_on, stepped, ended, shows_progress };

    /// Follows it on the way to its first step for a moment.
    Start follow_start();

    /// Throws JobEnded.
    std::vector<TurnSample> take_turn(const std::string& pass, int repeats) override;
    Process* next_process() override { return nullptr; }
    JobPlan parts() const override;
    std::optional<AllocatorState> memory() override;
    TrainingSample take_stretch() override;

    PausedJob& job() { return job_; }
    std::int64_t steps() const { return steps_; }
    bool has_layers() const { return has_layers_; }

    /// The most that were seen at once, of those that work ahead of the step, as a loader's workers do.
    std::size_t sleeping_helpers() const { return sleeping_helpers_; }
    /// In its steps so far.
    bool often_waits() const { return 10 * early_waits_ > early_looks_; }
    bool is_python() const { return job_.sampler().runs_python(job_.sampler().turnstile().process); }
    /// How many children it has, if it often waits. Their batches then come in bursts.
    int awaited_children() const;
    /// From now on, each turn begins with so many steps that are not timed.
    void set_lead_in(int steps) { lead_in_ = steps; }

    /// The thread that steps starts each turn there, and is then as free as it was.
    void set_home(int cpu);

    /// Since its start.
    HeapUse heap_use() const;
    void keep_heap() { job_.sampler().turnstile().keeps_heap = true; }

    /// After the next turn, for the next stretch.
    void read_heap() { job_.sampler().turnstile().reads_heap = true; }

    void begin_profile();
    SampledCode end_profile();
    /// In the turns from now on. The first of them only describes the layers.
    void time_layers() { job_.sampler().turnstile().times_layers = true; }

    JobRun run();

private:
    bool is_held() { return job_.sampler().turnstile().is_held != 0; }
    bool shows_progress();
    void take_steps(int count);
    void look_for_waits(double ms);
    void collect();
    void take(const message::Steps& steps);
    void take(const message::Layer& layer);
    void take(const message::LayerTimes& times) { layer_ns_.push_back(times.ns); }
    void take(const message::Loss& loss) { losses_.push_back(loss.value); }
    void take(const message::FirstStep& step) { first_step_ = static_cast<const StepSketch&>(step); }
    void take(const message::Torch& torch);
    void take(const message::Prospect& prospect) { trains_ = prospect.trains; }
    void take(const message::Compiled& /*compiled*/) { has_layers_ = false; }
    void take(const message::Fault& fault) { job_.fail("our Python module met a fault: " + fault.error); }
    void take(const message::Epoch& /*epoch*/) {}
    std::vector<LayerTime> layer_times() const;

    PausedJob job_;
    double patience_ms_;
    bool is_only_timed_;
    std::optional<double> startup_ms_;
    double progress_due_ms_ = 3000;
    bool trains_ = false;
    bool has_layers_ = false;
    std::int64_t steps_ = 0;
    std::int64_t steps_before_profile_ = 0;
    int lead_in_ = 0;
    int looks_since_a_wait_ = 0;
    int early_looks_ = 0;
    int early_waits_ = 0;
    std::size_t sleeping_helpers_ = 0;
    Series phase_ms_;
    Series stretch_ms_;  // of each part
    double stretch_steps_ = 0;
    Series losses_;
    StepSketch first_step_;
    std::map<int, JobLayer> layers_;
    std::vector<Series> layer_ns_;
    std::minstd_rand random_{std::random_device()()};
};

}  // namespace backlash::experiments
