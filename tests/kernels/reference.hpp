#pragma once

#include <vector>

#include "cases/case.hpp"

namespace backlash::kernels {

using Values = std::vector<double>;

/// The forward pass of a case in plain loops and double precision, from inputs in logical order.
Named<Values> reference_forward(const Case& layer, const Named<Values>& inputs);

}  // namespace backlash::kernels
