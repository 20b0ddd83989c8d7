// Batch norm and layer norm, with a learned scale and shift.

#include "kernels/layers/activations.hpp"
#include "kernels/layers/layers.hpp"

namespace backlash::kernels {
namespace {

template <class Forward, class Backward>
void build_normalisation(StepBuilder& builder, std::int64_t channels) {
    const auto& shape = builder.shape<TensorShape>();
    const Activations data(builder, shape.dims, shape.dims);
    const MemoryDesc per_channel = laid_out({channels}, DataType::f32, Layout::nchw);
    const auto flags = dnnl::normalization_flags::use_scale | dnnl::normalization_flags::use_shift;

    builder.begin(pass::fwd);
    const Descriptor forward =
        builder.select(describe<Forward>(training, data.in, SINCE_V3(data.out) shape.epsilon, flags));
    const Tensor scale = builder.input("scale", per_channel, {0.5, 1.5});
    const Tensor shift = builder.input("shift", per_channel);
    const Tensor mean = builder.scratch("mean", forward.argument(DNNL_ARG_MEAN));
    const Tensor variance = builder.scratch("variance", forward.argument(DNNL_ARG_VARIANCE));
    builder.run(forward, {{DNNL_ARG_SRC, data.src}, {DNNL_ARG_SCALE, scale}, {DNNL_ARG_SHIFT, shift}},
                {{DNNL_ARG_DST, data.dst}, {DNNL_ARG_MEAN, mean}, {DNNL_ARG_VARIANCE, variance}});

    builder.begin(pass::bwd);
    const Descriptor backward = builder.select(describe_backward<Backward, Forward>(
        forward, dnnl::prop_kind::backward, data.in, SINCE_V3(data.out) data.in, shape.epsilon, flags));
    builder.run(backward,
                {{DNNL_ARG_SRC, data.src},
                 {DNNL_ARG_DIFF_DST, data.diff_dst},
                 {DNNL_ARG_SCALE, scale},
                 {DNNL_ARG_SHIFT, shift},
                 {DNNL_ARG_MEAN, mean},
                 {DNNL_ARG_VARIANCE, variance}},
                {{DNNL_ARG_DIFF_SRC, data.diff_src},
                 {DNNL_ARG_DIFF_SCALE, builder.result("diff_scale", per_channel)},
                 {DNNL_ARG_DIFF_SHIFT, builder.result("diff_shift", per_channel)}});
}

}  // namespace

void build_bnorm(StepBuilder& builder) {
    build_normalisation<dnnl::batch_normalization_forward, dnnl::batch_normalization_backward>(
        builder, builder.shape<TensorShape>().dims[1]);
}

void build_lnorm(StepBuilder& builder) {
    build_normalisation<dnnl::layer_normalization_forward, dnnl::layer_normalization_backward>(
        builder, builder.shape<TensorShape>().dims.back());
}

}  // namespace backlash::kernels
