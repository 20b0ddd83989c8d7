#pragma once

// One function for each kind of layer, which builds its forward pass and then its backward passes.

#include "kernels/step_builder.hpp"

namespace backlash::kernels {

void build_weighted(StepBuilder& builder);
void build_matmul(StepBuilder& builder);
void build_rnn(StepBuilder& builder);
void build_binary(StepBuilder& builder);
void build_pool(StepBuilder& builder);
void build_pool_loop(StepBuilder& builder);
void build_bnorm(StepBuilder& builder);
void build_lnorm(StepBuilder& builder);
void build_eltwise(StepBuilder& builder);
void build_softmax(StepBuilder& builder);
void build_reorder(StepBuilder& builder);

}  // namespace backlash::kernels
