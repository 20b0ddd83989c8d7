#pragma once

#include <vector>

#include "cases/case.hpp"
#include "records/samples/machine.hpp"

namespace backlash::experiments {

/// Estimates the rest of a run. Cases differ a thousandfold, so each is weighed by its work, and the
/// weights are scaled by how long the finished cases took.
class TimeLeft {
public:
    TimeLeft(const std::vector<const Case*>& layers, const Limits& limits, double budget_ms);

    void learn(std::size_t index, double seconds);
    double seconds_from(std::size_t index) const;

private:
    std::vector<double> guessed_seconds_;
    // They start as a prior, so that the first case alone does not set the scale.
    double guessed_so_far_ = 10;
    double taken_so_far_ = 10;
};

}  // namespace backlash::experiments
