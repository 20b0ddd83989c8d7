#include "experiments/sides/trainer_side.hpp"

#include "stats/descriptive.hpp"

namespace backlash::experiments {

TrainerSide::TrainerSide(const Testbed& testbed, const Job& job, bool is_sampled, const Environment& more)
    : worker_(testbed.start_worker({}, more)), is_sampled_(is_sampled), varies_shapes_(job.vary_shapes) {
    worker_->set_patience(testbed.training_patience_ms());
    plan_ = worker_->ask(request::Train{job});
}

std::vector<TurnSample> TrainerSide::take_turn(const std::string& /*pass*/, int repeats) {
    TurnSample turn = worker_->ask(request::Advance{repeats, is_sampled_});
    if (!stats::is_a_time(turn.pace.step_ms) || turn.pace.part_ms.size() != plan_.parts.size()) {
        throw MeasurementError("the worker's 'turn' must have a time for the step and for each of its parts");
    }
    for (double& ms : turn.pace.part_ms) ms = std::max(ms, shortest_ms);
    return {turn};
}

TrainingSample TrainerSide::take_stretch() {
    TrainingSample stretch = worker_->ask(request::Stretch{});
    stretch.allocator.peak_bytes = worker_->memory_with({}).peak_bytes;
    return stretch;
}

}  // namespace backlash::experiments
