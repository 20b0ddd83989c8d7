#include <map>

#include "kernels/layers/activations.hpp"
#include "kernels/layers/layers.hpp"

namespace backlash::kernels {

void build_eltwise(StepBuilder& builder) {
    using dnnl::algorithm;
    using enum Algorithm;
    static const std::map<Algorithm, algorithm> functions{{relu, algorithm::eltwise_relu},
                                                          {gelu_erf, algorithm::eltwise_gelu_erf},
                                                          {gelu_tanh, algorithm::eltwise_gelu_tanh},
                                                          {tanh, algorithm::eltwise_tanh},
                                                          {logistic, algorithm::eltwise_logistic},
                                                          {swish, algorithm::eltwise_swish},
                                                          {elu, algorithm::eltwise_elu},
                                                          {clip, algorithm::eltwise_clip},
                                                          {exp, algorithm::eltwise_exp},
                                                          {log, algorithm::eltwise_log},
                                                          {sqrt, algorithm::eltwise_sqrt},
                                                          {square, algorithm::eltwise_square},
                                                          {abs, algorithm::eltwise_abs},
                                                          {mish, algorithm::eltwise_mish},
                                                          {linear, algorithm::eltwise_linear}};
    const auto& shape = builder.shape<TensorShape>();
    const algorithm function = functions.at(builder.problem().algorithm);
    const bool needs_positive = function == algorithm::eltwise_log || function == algorithm::eltwise_sqrt;
    const Activations data(builder, shape.dims, shape.dims,
                           needs_positive ? ValueRange{0.5, 2} : ValueRange{});

    builder.begin(pass::fwd);
    const Descriptor forward = builder.select(describe<dnnl::eltwise_forward>(
        training, function, data.in, SINCE_V3(data.out) shape.alpha, shape.beta));
    builder.run(forward, {{DNNL_ARG_SRC, data.src}}, {{DNNL_ARG_DST, data.dst}});

    builder.begin(pass::bwd);
    const Descriptor backward =
        builder.select(describe_backward<dnnl::eltwise_backward, dnnl::eltwise_forward>(
            forward, function, data.in, SINCE_V3(data.out) data.in, shape.alpha, shape.beta));
    builder.run(backward, {{DNNL_ARG_SRC, data.src}, {DNNL_ARG_DIFF_DST, data.diff_dst}},
                {{DNNL_ARG_DIFF_SRC, data.diff_src}});
}

}  // namespace backlash::kernels
