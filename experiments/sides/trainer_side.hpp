#pragma once

#include "experiments/sides/testbed.hpp"

namespace backlash::experiments {

/// The built-in worker as it trains a model, or loops a case.
class TrainerSide : public SoakSide {
public:
    /// Only a side that `is_sampled` has stretches.
    TrainerSide(const Testbed& testbed, const Job& job, bool is_sampled, const Environment& more = {});

    Worker& worker() { return *worker_; }

    std::vector<TurnSample> take_turn(const std::string& pass, int repeats) override;
    TrainingSample take_stretch() override;
    Process* next_process() override { return &worker_->process(); }
    Named<PassPlan> plan() const override { return {{timed::step, {}}}; }
    Named<double> first_run() override {
        return {{timed::step, take_turn(timed::step, 1).front().pace.step_ms}};
    }
    /// Training amplifies rounding, so this is only worth comparing after the first run.
    Outputs digest() override { return worker_->digest(); }
    std::optional<ProbeReading> probe(const std::string& pass, int repeats) override {
        return worker_->probe(pass, repeats);
    }
    JobPlan parts() const override { return plan_; }
    /// With changing shapes, the cache of primitives fills for longer than a pair lasts.
    std::optional<AllocatorState> memory() override {
        return varies_shapes_ ? std::nullopt : worker_->memory();
    }

private:
    std::unique_ptr<Worker> worker_;
    JobPlan plan_;
    bool is_sampled_;
    bool varies_shapes_;
};

}  // namespace backlash::experiments
