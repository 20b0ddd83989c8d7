#pragma once

#include "experiments/sides/worker.hpp"

namespace backlash::experiments {

/// Steps of training, which begin at the same snapshot in every turn. The workers take the turns in rotation.
class TrainingSide : public Side {
public:
    TrainingSide(std::vector<Worker*> workers, request::Resume request)
        : workers_(std::move(workers)), request_(request) {}

    /// Sides that began with the same seed draw the same shapes in each round.
    std::vector<TurnSample> take_turn(const std::string& /*pass*/, int repeats) override {
        request_.steps = repeats;
        request_.shape_seed += request_.warmup_steps + repeats;
        return {workers_[turns_++ % workers_.size()]->ask(request_)};
    }

    Process* next_process() override { return &workers_[turns_ % workers_.size()]->process(); }

    std::int64_t shape_seed() const { return request_.shape_seed; }

private:
    std::vector<Worker*> workers_;
    request::Resume request_;
    std::size_t turns_ = 0;
};

}  // namespace backlash::experiments
