#pragma once

#include "kernels/step_builder.hpp"

namespace backlash::kernels {

/// The tensors of a layer with one input and one output, and the layout in which it computes them.
struct Activations {
    Activations(StepBuilder& builder, const Dims& src_dims, const Dims& dst_dims, ValueRange range = {}) {
        const DataType type = builder.problem().type;
        const Variant& variant = builder.variant();
        src = builder.input("src", laid_out(src_dims, type, variant.layout), range);
        dst = builder.result("dst", laid_out(dst_dims, type, variant.layout));
        diff_dst = builder.input("diff_dst", dst.desc());
        diff_src = builder.result("diff_src", src.desc());
        operands = with_gradients({{Arg::src, laid_out(src_dims, type, variant.working_layout())},
                                   {Arg::dst, laid_out(dst_dims, type, variant.working_layout())}});
    }

    Tensor src;
    Tensor dst;
    Tensor diff_dst;
    Tensor diff_src;
    Operands operands;
};

}  // namespace backlash::kernels
