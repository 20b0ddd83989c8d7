#include "kernels/layers/activations.hpp"
#include "kernels/layers/layers.hpp"

namespace backlash::kernels {
namespace {

template <class Forward, class Backward>
void build_passes(StepBuilder& builder, const auto&... algorithm) {
    const auto& shape = builder.shape<TensorShape>();
    const Activations data(builder, shape.dims, shape.dims);

    builder.begin(pass::fwd);
    const Descriptor forward =
        builder.select(describe<Forward>(training, algorithm..., data.in, SINCE_V3(data.out) shape.axis));
    builder.run(forward, {{DNNL_ARG_SRC, data.src}}, {{DNNL_ARG_DST, data.dst}});

    builder.begin(pass::bwd);
    const Descriptor backward = builder.select(describe_backward<Backward, Forward>(
        forward, algorithm..., data.in, SINCE_V3(data.out) data.out, shape.axis));
    builder.run(backward, {{DNNL_ARG_DST, data.dst}, {DNNL_ARG_DIFF_DST, data.diff_dst}},
                {{DNNL_ARG_DIFF_SRC, data.diff_src}});
}

}  // namespace

void build_softmax(StepBuilder& builder) {
    const bool is_log = builder.problem().algorithm == Algorithm::logsoftmax;
#if DNNL_VERSION_MAJOR >= 3
    build_passes<dnnl::softmax_forward, dnnl::softmax_backward>(
        builder, is_log ? dnnl::algorithm::softmax_log : dnnl::algorithm::softmax_accurate);
#else
    if (is_log) {
        build_passes<dnnl::logsoftmax_forward, dnnl::logsoftmax_backward>(builder);
    } else {
        build_passes<dnnl::softmax_forward, dnnl::softmax_backward>(builder);
    }
#endif
}

}  // namespace backlash::kernels
