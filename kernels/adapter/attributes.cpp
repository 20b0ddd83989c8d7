#include "kernels/adapter/handles.hpp"

namespace backlash::kernels {
namespace {

dnnl_status_t append(dnnl_post_ops_t list, const PostOp& post_op, DescHandle operand) {
    const dnnl_data_type_t type = post_op.type ? to_library(*post_op.type) : dnnl_data_type_undef;
    switch (post_op.kind) {
        case PostOp::Kind::binary:
            return dnnl_post_ops_append_binary(list, algorithm_named(post_op.algorithm), operand);
        case PostOp::Kind::eltwise: {
            const dnnl_alg_kind_t function = function_named(post_op.algorithm, post_op.alpha, post_op.beta);
#if ONEDNN_SINCE(3, 0)
            return dnnl_post_ops_append_eltwise(list, function, post_op.alpha, post_op.beta);
#else
            return dnnl_post_ops_append_eltwise(list, 1, function, post_op.alpha, post_op.beta);
#endif
        }
        case PostOp::Kind::sum:
#if ONEDNN_SINCE(3, 0)
            return dnnl_post_ops_append_sum(list, post_op.alpha, post_op.zero_point, type);
#elif ONEDNN_SINCE(2, 4)
            return dnnl_post_ops_append_sum_v3(list, post_op.alpha, post_op.zero_point, type);
#else
            return post_op.zero_point == 0 ? dnnl_post_ops_append_sum_v2(list, post_op.alpha, type)
                                           : dnnl_unimplemented;
#endif
        default:
#if ONEDNN_SINCE(2, 4)
            return dnnl_post_ops_append_prelu(list, post_op.mask);
#else
            return dnnl_unimplemented;
#endif
    }
}

void set_post_ops(dnnl_primitive_attr_t attributes, const std::vector<PostOp>& post_ops,
                  const Operands& operands) {
    dnnl_post_ops_t list = nullptr;
    check(dnnl_post_ops_create(&list), "post-ops");
    const std::shared_ptr<dnnl_post_ops> owner(list, dnnl_post_ops_destroy);
    for (std::size_t i = 0; i < post_ops.size(); ++i) {
        const auto operand = operands.find(post_ops[i].operand(i));
        const dnnl_status_t status =
            append(list, post_ops[i], operand != operands.end() ? handle_of(operand->second) : nullptr);
        // That is its word for too many of them.
        check(status == dnnl_out_of_memory ? dnnl_unimplemented : status, "those post-ops");
    }
    check(dnnl_primitive_attr_set_post_ops(attributes, list), "those post-ops");
}

dnnl_status_t set_quantisation(dnnl_primitive_attr_t attributes, const Quantisation& one) {
    const bool are_scales = one.argument.part == Argument::Part::scales;
    const int tensor = to_library(Argument(one.argument.tensor, Argument::Part::itself, one.argument.index));
    if (!one.groups.empty() || one.type != (are_scales ? DataType::f32 : DataType::s32)) {
#if ONEDNN_SINCE(3, 4)
        return (are_scales ? dnnl_primitive_attr_set_scales : dnnl_primitive_attr_set_zero_points)(
            attributes, tensor, one.mask, static_cast<int>(one.groups.size()), one.groups.data(),
            to_library(one.type));
#else
        refuse_as_too_new("groups and types for scales and zero points");
#endif
    }
#if ONEDNN_SINCE(3, 0)
    return (are_scales ? dnnl_primitive_attr_set_scales_mask : dnnl_primitive_attr_set_zero_points_mask)(
        attributes, tensor, one.mask);
#else
    const std::int32_t at_run_time = DNNL_RUNTIME_S32_VAL;
    const auto count = static_cast<dnnl_dim_t>(one.values.size());
    if (!are_scales) {
        return dnnl_primitive_attr_set_zero_points(attributes, tensor, 1, one.mask, &at_run_time);
    }
    if (tensor == DNNL_ARG_DST) {
        return dnnl_primitive_attr_set_output_scales(attributes, count, one.mask, one.values.data());
    }
    return dnnl_primitive_attr_set_scales(attributes, tensor, count, one.mask, one.values.data());
#endif
}

void set_rnn_quantisation(dnnl_primitive_attr_t attributes, const RnnQuantisation& rnn) {
    constexpr int gates_and_channels = 0b11000;
    constexpr int channels = 0b1000;
    const auto set_scales = [&](auto set, std::int64_t count, int mask) {
        const std::vector<float> scales(count, rnn.weights_scale);
        check(set(attributes, count, count > 1 ? mask : 0, scales.data()), "those scales");
    };
    check(dnnl_primitive_attr_set_rnn_data_qparams(attributes, rnn.data_scale, 0), "those scales");
    set_scales(dnnl_primitive_attr_set_rnn_weights_qparams, rnn.weights_scales, gates_and_channels);
    if (rnn.projection_scales > 0) {
        set_scales(dnnl_primitive_attr_set_rnn_weights_projection_qparams, rnn.projection_scales, channels);
    }
}

void set_modes([[maybe_unused]] dnnl_primitive_attr_t made, const Attributes& attributes) {
    if (attributes.fpmath != "strict" || attributes.fpmath_for_integers) {
#if ONEDNN_SINCE(2, 4)
        static const std::map<std::string, dnnl_fpmath_mode_t> modes {
            {"strict", dnnl_fpmath_mode_strict}, {"bf16", dnnl_fpmath_mode_bf16},
                {"f16", dnnl_fpmath_mode_f16}, {"any", dnnl_fpmath_mode_any},
#if ONEDNN_SINCE(2, 7)
                {"tf32", dnnl_fpmath_mode_tf32},
#endif
        };
        if (!modes.contains(attributes.fpmath)) refuse_as_too_new("that fpmath mode");
#if ONEDNN_SINCE(3, 4)
        check(dnnl_primitive_attr_set_fpmath_mode_v2(made, modes.at(attributes.fpmath),
                                                     attributes.fpmath_for_integers ? 1 : 0),
              "that fpmath mode");
#else
        if (attributes.fpmath_for_integers) refuse_as_too_new("an fpmath mode for integers");
        check(dnnl_primitive_attr_set_fpmath_mode(made, modes.at(attributes.fpmath)), "that fpmath mode");
#endif
#else
        refuse_as_too_new("fpmath modes");
#endif
    }
    if (attributes.accumulation == "strict" && !attributes.is_deterministic) return;
#if ONEDNN_SINCE(3, 4)
    static const std::map<std::string, dnnl_accumulation_mode_t> accumulations{
        {"strict", dnnl_accumulation_mode_strict}, {"relaxed", dnnl_accumulation_mode_relaxed},
        {"any", dnnl_accumulation_mode_any},       {"f32", dnnl_accumulation_mode_f32},
        {"f16", dnnl_accumulation_mode_f16},       {"s32", dnnl_accumulation_mode_s32}};
    check(dnnl_primitive_attr_set_accumulation_mode(made, accumulations.at(attributes.accumulation)),
          "that accumulation mode");
    check(dnnl_primitive_attr_set_deterministic(made, attributes.is_deterministic ? 1 : 0), "determinism");
#else
    refuse_as_too_new("accumulation modes or determinism");
#endif
}

}  // namespace

std::shared_ptr<dnnl_primitive_attr> to_library(const Attributes& attributes, const Operands& operands) {
    dnnl_primitive_attr_t made = nullptr;
    check(dnnl_primitive_attr_create(&made), "attributes");
    std::shared_ptr<dnnl_primitive_attr> owner(made, dnnl_primitive_attr_destroy);
    if (!attributes.post_ops.empty()) set_post_ops(made, attributes.post_ops, operands);
    for (const Quantisation& quantisation : attributes.quantisations) {
        check(set_quantisation(made, quantisation), "those scales or zero points");
    }
    if (attributes.rnn) set_rnn_quantisation(made, *attributes.rnn);
    if (attributes.has_users_scratchpad) {
        dnnl_primitive_attr_set_scratchpad_mode(made, dnnl_scratchpad_mode_user);
    }
    set_modes(made, attributes);
    return owner;
}

}  // namespace backlash::kernels
