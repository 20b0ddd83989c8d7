#include <algorithm>

#include "kernels/primitives/primitives.hpp"

namespace backlash::kernels {
namespace {

[[noreturn]] void refuse_scales() {
    throw Refusal("it has one scale for the output, which cannot stand for those");
}

int mask_in_output(const Quantisation& scales, const StatedPrimitive& stated) {
    const LayerKind kind = stated.op.kind;
    if (!scales.groups.empty() || scales.type != DataType::f32 || scales.argument.index) refuse_scales();
    if (scales.mask == 0 || kind == LayerKind::reorder) return scales.mask;
    const Dims& dst = stated.tensors.at(Arg::dst).dims;
    const std::size_t axis = kind == LayerKind::matmul ? dst.size() - 1 : 1;
    const bool is_for_channels =
        scales.argument.tensor == Arg::weights && std::ssize(scales.values) == dst[axis] &&
        (kind == LayerKind::matmul ? scales.mask == 1 << axis : (scales.mask & 1) != 0);
    if (!is_for_channels) refuse_scales();
    return 1 << axis;
}

/// One of the two may have a single value for all.
void multiply(std::vector<float>& product, const std::vector<float>& factors, bool divides) {
    product.resize(std::max(product.size(), factors.size()), product.front());
    for (std::size_t i = 0; i < product.size(); ++i) {
        const float factor = factors[i % factors.size()];
        product[i] *= divides ? 1 / factor : factor;
    }
}

void append_factor(std::vector<PostOp>& post_ops, float factor) {
    // Of two post-ops with one function, some kernels run the first twice.
    const bool has_linear = std::ranges::count(post_ops, "eltwise_linear", &PostOp::algorithm) > 0;
    post_ops.push_back({PostOp::Kind::eltwise, has_linear ? "eltwise_pow" : "eltwise_linear", factor,
                        has_linear ? 1.0F : 0.0F});
}

}  // namespace

std::vector<float> fold_scales(OpDesc& op, const StatedPrimitive& stated) {
    std::vector<Quantisation>& all = op.attributes.quantisations;
    const auto are_scales = [](const Quantisation& one) {
        return one.argument.part == Argument::Part::scales;
    };
    if (std::ranges::none_of(all, are_scales)) return {};
    for (Quantisation& one : all) {
        const StatedTensor& tensor = stated.tensors.at(one.argument);
        one.values = values_for(tensor_name(one.argument),
                                static_cast<std::size_t>(element_count(tensor.dims)), tensor.range);
    }
    if (op.kind == LayerKind::binary) return {};

    std::vector<PostOp>& post_ops = op.attributes.post_ops;
    Quantisation output{.argument = {Arg::dst, Argument::Part::scales}, .values = {1}};
    std::vector<float> of_inputs{1};
    for (const Quantisation& one : all) {
        if (!are_scales(one)) continue;
        const bool divides = one.argument.tensor == Arg::dst;
        const int mask = mask_in_output(one, stated);
        if (mask != 0 && output.mask != 0 && mask != output.mask) refuse_scales();
        if (divides && !post_ops.empty()) {
            // A reorder adds what was there after all its scales, and takes no other post-op.
            if (mask != 0 || op.kind == LayerKind::reorder) refuse_scales();
            append_factor(post_ops, 1 / one.values.front());
            continue;
        }
        output.mask |= mask;
        multiply(output.values, one.values, divides);
        if (!divides) multiply(of_inputs, one.values, false);
    }
    const auto bias = stated.tensors.find(Arg::bias);
    if (bias != stated.tensors.end() &&
        (bias->second.type != DataType::f32 || (of_inputs.size() > 1 && bias->second.dims.back() == 1))) {
        refuse_scales();
    }
    std::erase_if(all, are_scales);
    all.push_back(output);
    return of_inputs;
}

}  // namespace backlash::kernels
