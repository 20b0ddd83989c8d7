// Convolution, deconvolution and inner product: three passes over src, weights, bias and dst.

#include <algorithm>
#include <cmath>

#include "kernels/layers/layers.hpp"

namespace backlash::kernels {
namespace {

/// One pass, as it is put to oneDNN.
struct Operands {
    Operands(const StepBuilder& builder, const WeightedShape& shape, Layout layout,
             ConvAlgorithm chosen = ConvAlgorithm::direct)
        : src(laid_out(shape.src(), builder.problem().type, layout)),
          weights(laid_out(shape.weights(), builder.problem().type,
                           builder.variant().plain_weights ? Layout::nchw : Layout::any)),
          bias(laid_out({shape.out_channels}, DataType::f32, Layout::nchw)),
          dst(laid_out(shape.dst(), builder.problem().type, layout)),
          window(shape.window),
          algorithm(chosen) {}

    MemoryDesc src;
    MemoryDesc weights;
    MemoryDesc bias;
    MemoryDesc dst;
    Window window;
    ConvAlgorithm algorithm;
};

/// oneDNN's three primitives for a kind, which differ only in whether they take an algorithm and a window.
template <class Forward, class BackwardData, class BackwardWeights>
struct Primitives {
    static Descriptor with_window(const Operands& operands, const auto& describe_with,
                                  const auto&... tensors) {
        if constexpr (std::is_same_v<Forward, dnnl::inner_product_forward>) {
            return describe_with(tensors...);
        } else {
            using enum dnnl::algorithm;
            constexpr std::array algorithms{convolution_direct, convolution_winograd, convolution_auto};
            const Window& window = operands.window;
            return describe_with(std::is_same_v<Forward, dnnl::deconvolution_forward>
                                     ? deconvolution_direct
                                     : algorithms.at(static_cast<std::size_t>(operands.algorithm)),
                                 tensors..., along(window, &WindowAxis::stride),
                                 along(window, &WindowAxis::dilation), along(window, &WindowAxis::pad_front),
                                 along(window, &WindowAxis::pad_back));
        }
    }

    static Descriptor forward(const Operands& p) {
        return with_window(
            p, [](const auto&... all) { return describe<Forward>(training, all...); }, p.src, p.weights,
            p.bias, p.dst);
    }

    static Descriptor backward_data(const Descriptor& hint, const Operands& p) {
        return with_window(
            p, [&](const auto&... all) { return describe_backward<BackwardData, Forward>(hint, all...); },
            p.src, p.weights, p.dst);
    }

    static Descriptor backward_weights(const Descriptor& hint, const Operands& p) {
        return with_window(
            p, [&](const auto&... all) { return describe_backward<BackwardWeights, Forward>(hint, all...); },
            p.src, p.weights, p.bias, p.dst);
    }
};

Operands operands_of(const StepBuilder& builder, const char* pass, const WeightedShape& shape) {
    const Variant& variant = builder.variant();
    const PassVariant& own = variant.passes.at(pass);
    return {builder, shape.padded(variant.channel_multiple), own.via.value_or(variant.layout), own.algorithm};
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
        builder.run(descriptor, {{DNNL_ARG_SRC, src}, {DNNL_ARG_DIFF_DST, diff_dst}},
                    {{DNNL_ARG_DIFF_WEIGHTS, diff_weights}, {DNNL_ARG_DIFF_BIAS, diff_bias}});
    }
};

/// The gradient of a few kernel columns is that of a narrower convolution over a shifted input.
template <class Kind>
void compute_in_slices(StepBuilder& builder, const Descriptor& forward, const WeightGradient& whole,
                       std::int64_t width) {
    const auto& shape = builder.shape<WeightedShape>();
    const WindowAxis& full = shape.window.back();
    WeightedShape narrow = shape;
    WindowAxis& axis = narrow.window.back();
    axis = {.output = full.output, .kernel = width, .stride = full.stride, .dilation = full.dilation};
    axis.input = (axis.output - 1) * axis.stride + axis.extent();
    const Descriptor descriptor =
        builder.select(Kind::backward_weights(forward, operands_of(builder, pass::bwd_weights, narrow)));

    for (std::int64_t next = 0; next < full.kernel; next += width) {
        // The last slice overlaps the one before it, so that all have one shape.
        const std::int64_t first_tap = std::min(next, full.kernel - width);
        WeightGradient slice = whole;
        slice.src = builder.scratch("src", descriptor.argument(DNNL_ARG_SRC));
        slice.diff_weights = builder.scratch("diff_weights", descriptor.argument(DNNL_ARG_DIFF_WEIGHTS));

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

template <class Kind>
void build_weighted(StepBuilder& builder) {
    const auto& shape = builder.shape<WeightedShape>();
    const Variant& variant = builder.variant();

    builder.begin(pass::fwd);
    // The neighbours keep activations as the unchanged forward pass has them, so a remedy pays for its own
    // reorders. The weights are this layer's alone, and follow it to another layout.
    const Operands unchanged(builder, shape, variant.layout);
    const Descriptor outside = Kind::forward(unchanged);
    const Descriptor inside = variant.via ? Kind::forward(Operands(builder, shape, *variant.via)) : outside;

    const auto spread = static_cast<float>(
        std::sqrt(static_cast<double>(shape.out_channels) / element_count(shape.weights())));
    const Tensor src = builder.input("src", outside.argument(DNNL_ARG_SRC));
    const Tensor weights = builder.input("weights", inside.argument(DNNL_ARG_WEIGHTS), {-spread, spread});
    const Tensor bias = builder.input("bias", unchanged.bias);
    const Tensor dst = builder.result("dst", outside.argument(DNNL_ARG_DST));
    const Descriptor forward = builder.select(Kind::forward(operands_of(builder, pass::fwd, shape)));
    builder.run(forward, {{DNNL_ARG_SRC, src}, {DNNL_ARG_WEIGHTS, weights}, {DNNL_ARG_BIAS, bias}},
                {{DNNL_ARG_DST, dst}});

    const Tensor diff_dst = builder.input("diff_dst", dst.desc());
    if (builder.needs_diff_src()) {
        builder.begin(pass::bwd_data);
        builder.run(builder.select(Kind::backward_data(forward, operands_of(builder, pass::bwd_data, shape))),
                    {{DNNL_ARG_DIFF_DST, diff_dst}, {DNNL_ARG_WEIGHTS, weights}},
                    {{DNNL_ARG_DIFF_SRC, builder.result("diff_src", src.desc())}});
    }

    builder.begin(pass::bwd_weights);
    const WeightGradient gradient{src, diff_dst, builder.result("diff_weights", weights.desc()),
                                  builder.result("diff_bias", bias.desc())};
    if (variant.slice_width) {
        compute_in_slices<Kind>(builder, forward, gradient, *variant.slice_width);
    } else {
        gradient.compute(builder, builder.select(Kind::backward_weights(
                                      forward, operands_of(builder, pass::bwd_weights, shape))));
    }
}

}  // namespace

void build_conv(StepBuilder& builder) {
    build_weighted<Primitives<dnnl::convolution_forward, dnnl::convolution_backward_data,
                              dnnl::convolution_backward_weights>>(builder);
}

void build_deconv(StepBuilder& builder) {
    build_weighted<Primitives<dnnl::deconvolution_forward, dnnl::deconvolution_backward_data,
                              dnnl::deconvolution_backward_weights>>(builder);
}

void build_ip(StepBuilder& builder) {
    build_weighted<Primitives<dnnl::inner_product_forward, dnnl::inner_product_backward_data,
                              dnnl::inner_product_backward_weights>>(builder);
}

}  // namespace backlash::kernels
