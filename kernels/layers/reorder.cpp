#include "kernels/layers/layers.hpp"

namespace backlash::kernels {

void build_reorder(StepBuilder& builder) {
    const auto& shape = builder.shape<TensorShape>();
    const MemoryDesc from = laid_out(shape.dims, builder.problem().type, builder.variant().layout);
    const MemoryDesc to = laid_out(shape.dims, builder.problem().type, shape.target);

    builder.begin(pass::fwd);
    builder.copy(builder.input("src", from), builder.result("dst", to), Role::kernel);

    builder.begin(pass::bwd);
    builder.copy(builder.input("diff_dst", to), builder.result("diff_src", from), Role::kernel);
}

}  // namespace backlash::kernels
