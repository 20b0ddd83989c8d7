#pragma once

#include "kernels/training/workload.hpp"

namespace backlash::kernels {

/// One parameter and what the optimiser keeps for it.
struct Trainable {
    Trainable(Optimizer optimizer, Floats own_values, Floats own_gradient);

    Floats values;
    Floats gradient;
    std::vector<float> first_moment;  // for momentum, the velocity
    std::vector<float> second_moment;
};

/// With PyTorch's formulas and defaults: momentum 0.9; Adam's betas 0.9 and 0.999. `step` counts from 1.
void update(Optimizer optimizer, double rate, std::int64_t step, std::span<Trainable> parameters);

}  // namespace backlash::kernels
