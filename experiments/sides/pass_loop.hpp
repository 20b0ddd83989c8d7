#pragma once

#include <map>

#include "base/series.hpp"
#include "base/stopwatch.hpp"
#include "experiments/sides/testbed.hpp"
#include "probes/process/job_sampler.hpp"

namespace backlash::experiments {

/// A user's worker in a soak. A step is each of a case's passes once, and most signals are read from outside.
class PassLoop : public SoakSide {
public:
    PassLoop(const Testbed& testbed, const std::string& id, const std::vector<std::string>& passes);

    std::vector<TurnSample> take_turn(const std::string& pass, int repeats) override;
    TrainingSample take_stretch() override;
    Process* next_process() override { return &worker_->process(); }
    JobPlan parts() const override { return plan_; }

private:
    std::vector<ThreadSample> threads_since(double active_ms, std::optional<bool> met_denormals);

    std::unique_ptr<Worker> worker_;
    JobPlan plan_;
    std::size_t threads_;
    Stopwatch watch_;
    probes::JobSampler sampler_;
    double sampled_at_seconds_ = 0;
    std::map<int, WatchedThread> earlier_;
    Series sums_ms_;  // of each pass, in this stretch
    std::int64_t steps_ = 0;
    std::int64_t sampled_steps_ = 0;
};

}  // namespace backlash::experiments
