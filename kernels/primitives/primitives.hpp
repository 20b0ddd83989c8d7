#pragma once

#include "kernels/step_builder.hpp"

namespace backlash::kernels {

/// Builds each pass of a case that states primitives. They have their tensors as they want them, and no
/// reorders.
void build_primitives(StepBuilder& builder);

/// 2.x has one scale for the output, which applies to the bias too. This puts the same problem in its terms,
/// and gives what to divide the bias by, for each channel or for all. Throws Refusal if there is no way.
std::vector<float> fold_scales(OpDesc& op, const StatedPrimitive& stated);

/// The same, and as many copies with other tensors as push those out of the caches.
std::vector<Bindings> with_cold_copies(StepBuilder& builder, const Bindings& bindings);

}  // namespace backlash::kernels
