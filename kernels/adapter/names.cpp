// Our names as this version's numbers.

#include <cmath>

#include "kernels/adapter/handles.hpp"

namespace backlash::kernels {

dnnl_alg_kind_t algorithm_named(const std::string& name) {
    // clang-format off
#define NAMED(algorithm) {#algorithm, dnnl_##algorithm}
    static const std::map<std::string, dnnl_alg_kind_t> algorithms{
        NAMED(convolution_direct), NAMED(convolution_winograd), NAMED(convolution_auto),
        NAMED(deconvolution_direct), NAMED(deconvolution_winograd),
        NAMED(pooling_max), NAMED(pooling_avg_exclude_padding), NAMED(pooling_avg_include_padding),
        NAMED(binary_add), NAMED(binary_sub), NAMED(binary_mul), NAMED(binary_div), NAMED(binary_max),
        NAMED(binary_min), NAMED(binary_eq), NAMED(binary_ne), NAMED(binary_ge), NAMED(binary_gt),
        NAMED(binary_le), NAMED(binary_lt),
        NAMED(eltwise_abs), NAMED(eltwise_clip), NAMED(eltwise_clip_v2), NAMED(eltwise_elu),
        NAMED(eltwise_exp), NAMED(eltwise_gelu_erf), NAMED(eltwise_gelu_tanh), NAMED(eltwise_hardswish),
        NAMED(eltwise_linear), NAMED(eltwise_log), NAMED(eltwise_logistic), NAMED(eltwise_mish),
        NAMED(eltwise_pow), NAMED(eltwise_relu), NAMED(eltwise_round), NAMED(eltwise_soft_relu),
        NAMED(eltwise_sqrt), NAMED(eltwise_square), NAMED(eltwise_swish), NAMED(eltwise_tanh),
        NAMED(eltwise_clip_v2_use_dst_for_bwd), NAMED(eltwise_elu_use_dst_for_bwd),
        NAMED(eltwise_exp_use_dst_for_bwd), NAMED(eltwise_logistic_use_dst_for_bwd),
        NAMED(eltwise_relu_use_dst_for_bwd), NAMED(eltwise_sqrt_use_dst_for_bwd),
        NAMED(eltwise_tanh_use_dst_for_bwd),
#if ONEDNN_SINCE(2, 6)
        NAMED(softmax_accurate), NAMED(softmax_log),
#endif
#if ONEDNN_SINCE(3, 0)
        NAMED(eltwise_hardsigmoid),
#endif
    };
#undef NAMED
    // clang-format on
    if (!algorithms.contains(name)) refuse_as_too_new(name);
    return algorithms.at(name);
}

dnnl_alg_kind_t function_named(const std::string& name, float alpha, float beta) {
    // In 2.x these two ignore their parameters, and its logs show them as 0.
    const bool is_as_in_v2 =
        alpha == 0 ||
        (name == "eltwise_soft_relu" ? alpha == 1 : std::abs(6 * alpha - 1) < 0.01F && beta == 0.5F);
    if (DNNL_VERSION_MAJOR < 3 && !is_as_in_v2 &&
        (name == "eltwise_soft_relu" || name == "eltwise_hardswish")) {
        refuse_as_too_new("those parameters of " + name);
    }
    return algorithm_named(name);
}

dnnl_data_type_t to_library(DataType type) {
    switch (type) {
        case DataType::f32: return dnnl_f32;
        case DataType::bf16: return dnnl_bf16;
        case DataType::f16: return dnnl_f16;
        case DataType::s32: return dnnl_s32;
        case DataType::s8: return dnnl_s8;
        case DataType::u8: return dnnl_u8;
#if ONEDNN_SINCE(3, 0)
        case DataType::f64: return dnnl_f64;
#endif
#if ONEDNN_SINCE(3, 5)
        case DataType::f8_e5m2: return dnnl_f8_e5m2;
        case DataType::f8_e4m3: return dnnl_f8_e4m3;
        case DataType::s4: return dnnl_s4;
        case DataType::u4: return dnnl_u4;
#endif
#if ONEDNN_SINCE(3, 7)
        case DataType::f4_e2m1: return dnnl_f4_e2m1;
        case DataType::e8m0: return dnnl_e8m0;
#endif
        default: refuse_as_too_new("the type " + name_of(type));
    }
}

int to_library(const Argument& argument) {
    // In the order of Arg. The fourth source is the attention, which 2.3 has no name for.
    constexpr std::array tensors{DNNL_ARG_SRC,
                                 DNNL_ARG_SRC_1,
                                 DNNL_ARG_SRC_ITER,
                                 DNNL_ARG_SRC_ITER_C,
                                 DNNL_ARG_SRC_2 + 1,
                                 DNNL_ARG_WEIGHTS,
                                 DNNL_ARG_WEIGHTS_ITER,
                                 DNNL_ARG_WEIGHTS_PEEPHOLE,
                                 DNNL_ARG_WEIGHTS_PROJECTION,
                                 DNNL_ARG_BIAS,
                                 DNNL_ARG_SCALE,
                                 DNNL_ARG_SHIFT,
                                 DNNL_ARG_MEAN,
                                 DNNL_ARG_VARIANCE,
                                 DNNL_ARG_DST,
                                 DNNL_ARG_DST_ITER,
                                 DNNL_ARG_DST_ITER_C,
                                 DNNL_ARG_WORKSPACE,
                                 DNNL_ARG_SCRATCHPAD};
    int tensor = tensors.at(static_cast<std::size_t>(argument.tensor));
    if (argument.part == Argument::Part::of_post_op) {
        return DNNL_ARG_ATTR_MULTIPLE_POST_OP(argument.index.value()) | tensor;
    }
    if (argument.index) tensor = DNNL_ARG_MULTIPLE_SRC + *argument.index;
    if (argument.part == Argument::Part::zero_points) return DNNL_ARG_ATTR_ZERO_POINTS | tensor;
#if ONEDNN_SINCE(3, 0)
    if (argument.part == Argument::Part::scales) return DNNL_ARG_ATTR_SCALES | tensor;
#endif
    if (argument.part != Argument::Part::gradient) return tensor;
    if (tensor == DNNL_ARG_SCALE) return DNNL_ARG_DIFF_SCALE;
    return tensor == DNNL_ARG_SHIFT ? DNNL_ARG_DIFF_SHIFT : tensor + DNNL_ARG_DIFF_SRC - DNNL_ARG_SRC;
}

}  // namespace backlash::kernels
