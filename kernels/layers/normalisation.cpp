// Batch norm and layer norm, with a learned scale and shift.

#include "kernels/layers/activations.hpp"
#include "kernels/layers/layers.hpp"

namespace backlash::kernels {
namespace {

void build_normalisation(StepBuilder& builder, std::int64_t channels) {
    const auto& shape = builder.shape<TensorShape>();
    const Activations data(builder, shape.dims, shape.dims);
    const MemoryDesc per_channel = laid_out({channels}, DataType::f32, Layout::nchw);
    const OpDesc op{.kind = builder.problem().kind, .epsilon = shape.epsilon, .flags = "CH"};

    builder.begin(pass::fwd);
    const Descriptor forward = builder.select(describe(op, data.operands));
    const Tensor scale = builder.input("scale", per_channel, {0.5, 1.5});
    const Tensor shift = builder.input("shift", per_channel);
    const Tensor mean = builder.scratch("mean", forward.argument(Arg::mean));
    const Tensor variance = builder.scratch("variance", forward.argument(Arg::variance));
    builder.run(forward, {{Arg::src, data.src}, {Arg::scale, scale}, {Arg::shift, shift}},
                {{Arg::dst, data.dst}, {Arg::mean, mean}, {Arg::variance, variance}});

    builder.begin(pass::bwd);
    const Descriptor backward =
        builder.select(describe(op.as(Propagation::backward), data.operands, &forward));
    builder.run(backward,
                {{Arg::src, data.src},
                 {diff(Arg::dst), data.diff_dst},
                 {Arg::scale, scale},
                 {Arg::shift, shift},
                 {Arg::mean, mean},
                 {Arg::variance, variance}},
                {{diff(Arg::src), data.diff_src},
                 {diff(Arg::scale), builder.result("diff_scale", per_channel)},
                 {diff(Arg::shift), builder.result("diff_shift", per_channel)}});
}

}  // namespace

void build_bnorm(StepBuilder& builder) {
    build_normalisation(builder, builder.shape<TensorShape>().dims[1]);
}

void build_lnorm(StepBuilder& builder) {
    build_normalisation(builder, builder.shape<TensorShape>().dims.back());
}

}  // namespace backlash::kernels
