// Convolution, deconvolution and inner product: three passes over src, weights, bias and dst.

#include <algorithm>
#include <cmath>

#include "kernels/layers/layers.hpp"

namespace backlash::kernels {
namespace {

Descriptor describe_pass(const StepBuilder& builder, const WeightedShape& shape, Layout layout,
                         ConvAlgorithm algorithm = ConvAlgorithm::direct,
                         Propagation propagation = Propagation::training,
                         const Descriptor* forward = nullptr) {
    const Problem& problem = builder.problem();
    const OpDesc op{problem.kind, propagation, traits_of(problem.kind).primitive + ("_" + name_of(algorithm)),
                    shape.window};
    const Layout of_weights = builder.variant().plain_weights ? Layout::nchw : Layout::any;
    return describe(op,
                    with_gradients({{Arg::src, laid_out(shape.src(), problem.type, layout)},
                                    {Arg::weights, laid_out(shape.weights(), problem.type, of_weights)},
                                    {Arg::bias, laid_out({shape.out_channels}, DataType::f32, Layout::nchw)},
                                    {Arg::dst, laid_out(shape.dst(), problem.type, layout)}}),
                    forward);
}

/// With the changes that the case makes to that pass.
Descriptor select_pass(StepBuilder& builder, std::string_view pass, const WeightedShape& shape,
                       const Descriptor* forward) {
    const Variant& variant = builder.variant();
    const PassVariant& own = variant.passes.at(pass);
    const Propagation backward =
        pass == pass::bwd_data ? Propagation::backward_data : Propagation::backward_weights;
    return builder.select(describe_pass(builder, shape.padded(variant.channel_multiple),
                                        own.via.value_or(variant.layout), own.algorithm,
                                        forward != nullptr ? backward : Propagation::training, forward));
}

/// `count` columns of a tensor, from `first` on.
Tensor columns_of(const Tensor& tensor, std::int64_t first, std::int64_t count) {
    Dims sizes = tensor.dims();
    Dims offsets(sizes.size(), 0);
    sizes.back() = count;
    offsets.back() = first;
    return tensor.part(sizes, offsets);
}

struct WeightGradient {
    Tensor src;
    Tensor diff_dst;
    Tensor diff_weights;
    Tensor diff_bias;

    void compute(StepBuilder& builder, const Descriptor& descriptor) const {
        builder.run(descriptor, {{Arg::src, src}, {diff(Arg::dst), diff_dst}},
                    {{diff(Arg::weights), diff_weights}, {diff(Arg::bias), diff_bias}});
    }
};

/// The gradient of a few kernel columns is that of a narrower convolution over a shifted input.
void compute_in_slices(StepBuilder& builder, const Descriptor& forward, const WeightGradient& whole,
                       std::int64_t width) {
    const auto& shape = builder.shape<WeightedShape>();
    const WindowAxis& full = shape.window.back();
    WeightedShape narrow = shape;
    WindowAxis& axis = narrow.window.back();
    axis = {.output = full.output, .kernel = width, .stride = full.stride, .dilation = full.dilation};
    axis.input = (axis.output - 1) * axis.stride + axis.extent();
    const Descriptor descriptor = select_pass(builder, pass::bwd_weights, narrow, &forward);

    for (std::int64_t next = 0; next < full.kernel; next += width) {
        // The last slice overlaps the one before it, so that all have one shape.
        const std::int64_t first_tap = std::min(next, full.kernel - width);
        WeightGradient slice = whole;
        slice.src = builder.scratch("src", descriptor.argument(Arg::src));
        slice.diff_weights = builder.scratch("diff_weights", descriptor.argument(diff(Arg::weights)));

        const std::int64_t shift = first_tap * (full.dilation + 1) - full.pad_front;
        const std::int64_t first = std::max<std::int64_t>(shift, 0);
        const std::int64_t count = std::min(shift + axis.input, full.input) - first;
        if (count > 0) {
            builder.copy(columns_of(whole.src, first, count), columns_of(slice.src, first - shift, count),
                         Role::reorder);
        }
        slice.compute(builder, descriptor);
        builder.copy(slice.diff_weights, columns_of(whole.diff_weights, first_tap, width), Role::reorder);
    }
}

}  // namespace

void build_weighted(StepBuilder& builder) {
    const auto& shape = builder.shape<WeightedShape>();
    const Variant& variant = builder.variant();

    builder.begin(pass::fwd);
    // The neighbours keep activations as the unchanged forward pass has them, so a remedy pays for its own
    // reorders. The weights are this layer's alone, and follow it to another layout.
    const Descriptor outside = describe_pass(builder, shape, variant.layout);
    const Descriptor inside = variant.via ? describe_pass(builder, shape, *variant.via) : outside;

    const auto spread = static_cast<float>(
        std::sqrt(static_cast<double>(shape.out_channels) / element_count(shape.weights())));
    const Tensor src = builder.input("src", outside.argument(Arg::src));
    const Tensor weights = builder.input("weights", inside.argument(Arg::weights), {-spread, spread});
    const Tensor bias = builder.input("bias", outside.argument(Arg::bias));
    const Tensor dst = builder.result("dst", outside.argument(Arg::dst));
    const Descriptor forward = select_pass(builder, pass::fwd, shape, nullptr);
    builder.run(forward, {{Arg::src, src}, {Arg::weights, weights}, {Arg::bias, bias}}, {{Arg::dst, dst}});

    const Tensor diff_dst = builder.input("diff_dst", dst.desc());
    if (builder.needs_diff_src()) {
        builder.begin(pass::bwd_data);
        builder.run(select_pass(builder, pass::bwd_data, shape, &forward),
                    {{diff(Arg::dst), diff_dst}, {Arg::weights, weights}},
                    {{diff(Arg::src), builder.result("diff_src", src.desc())}});
    }

    builder.begin(pass::bwd_weights);
    const WeightGradient gradient{src, diff_dst, builder.result("diff_weights", weights.desc()),
                                  builder.result("diff_bias", bias.desc())};
    if (variant.slice_width) {
        compute_in_slices(builder, forward, gradient, *variant.slice_width);
    } else {
        gradient.compute(builder, select_pass(builder, pass::bwd_weights, shape, &forward));
    }
}

}  // namespace backlash::kernels
