#pragma once

// Broadcasting a plain tensor, and its gradient: the sum over the broadcast axes.

#include "kernels/step_builder.hpp"

namespace backlash::kernels {

/// A full-size copy of `small`, made as a reorder of the current pass.
Tensor expand(StepBuilder& builder, const Tensor& small, const Dims& full, Layout layout);

void sum_by_reduction(StepBuilder& builder, const Tensor& full, const Tensor& small);

/// The same sum as products with a vector of ones, one for each run of broadcast axes.
void sum_by_matmul(StepBuilder& builder, const Tensor& full, const Tensor& small, Layout layout);

}  // namespace backlash::kernels
