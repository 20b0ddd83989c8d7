// 3.x makes a primitive descriptor in one call, and 2.x from an operation's descriptor. Their arguments are
// nearly the same.

#include <array>

#include "kernels/adapter/handles.hpp"

// FORWARD and BACKWARD take the primitive's name in 3.x, in 2.x, the type of its descriptor there, and the
// arguments. V3 is an argument that 2.x lacks, with its comma.
#if ONEDNN_SINCE(3, 0)
#define FORWARD(name, old_name, type, ...) create(dnnl_##name##_primitive_desc_create, __VA_ARGS__)
#define BACKWARD(name, old_name, type, ...) \
    create(dnnl_##name##_primitive_desc_create, __VA_ARGS__, state_->forward.get())
#define V3(argument) argument,
#else
#define FORWARD(name, old_name, type, ...) create<dnnl_##type##_desc_t>(dnnl_##old_name, __VA_ARGS__)
#define BACKWARD FORWARD
#define V3(argument)
#endif

namespace backlash::kernels {
namespace {

using enum Arg;

/// oneDNN reads a whole `dnnl_dims_t` in places.
struct WindowSizes {
    using Sizes = std::array<dnnl_dim_t, DNNL_MAX_NDIMS>;

    explicit WindowSizes(const Window& window) {
        for (std::size_t i = 0; i < window.size(); ++i) {
            strides.at(i) = window[i].stride;
            kernel.at(i) = window[i].kernel;
            dilations.at(i) = window[i].dilation;
            front.at(i) = window[i].pad_front;
            back.at(i) = window[i].pad_back;
        }
    }

    Sizes strides{};
    Sizes kernel{};
    Sizes dilations{};
    Sizes front{};
    Sizes back{};
};

class Describer {
public:
    Describer(const OpDesc& op, const Operands& operands, const Descriptor* forward)
        : op_(op), operands_(operands), attributes_(to_library(op.attributes, operands)) {
        if (forward == nullptr) return;
        // A copy, since the original may go on to another implementation.
        dnnl_primitive_desc_t copy = nullptr;
        check(dnnl_primitive_desc_clone(&copy, forward->state().descriptor.get()), "a copy of a descriptor");
        state_->forward = {copy, dnnl_primitive_desc_destroy};
    }

    Descriptor describe() {
        switch (op_.kind) {
            case LayerKind::conv: return convolution();
            case LayerKind::deconv: return deconvolution();
            case LayerKind::ip: return inner_product();
            case LayerKind::matmul:
                return FORWARD(matmul, matmul_desc_init, matmul, md(src), md(weights), md(bias), md(dst));
            case LayerKind::rnn: return rnn();
            case LayerKind::binary:
                return FORWARD(binary, binary_desc_init, binary, algorithm(), md(src), md(src_1), md(dst));
            case LayerKind::pool: return pooling();
            case LayerKind::bnorm: return batch_normalization();
            case LayerKind::lnorm: return layer_normalization();
            case LayerKind::eltwise: return eltwise();
            case LayerKind::softmax: return softmax();
            case LayerKind::reorder: return reorder();
            default: return of_several_sources();
        }
    }

    Descriptor sum_over_axes() {
        return FORWARD(reduction, reduction_desc_init, reduction, dnnl_reduction_sum, md(src), md(dst), 0.0F,
                       0.0F);
    }

private:
    DescHandle md(const Argument& argument) const {
        const auto found = operands_.find(argument);
        return found != operands_.end() ? handle_of(found->second) : nullptr;
    }

    dnnl_alg_kind_t algorithm() const { return algorithm_named(op_.algorithm); }

    dnnl_prop_kind_t prop() const {
        constexpr std::array kinds{dnnl_forward_training, dnnl_forward_inference, dnnl_backward_data,
                                   dnnl_backward_weights, dnnl_backward};
        return kinds.at(static_cast<std::size_t>(op_.propagation));
    }

    Descriptor finished(dnnl_status_t status, dnnl_primitive_desc_t made) {
        check(status, op_.is_backward() ? "that backward pass" : "that primitive");
        state_->descriptor = {made, dnnl_primitive_desc_destroy};
        return Descriptor(state_);
    }

#if ONEDNN_SINCE(3, 0)
    template <class Create, class... Arguments>
    Descriptor create(Create function, Arguments... arguments) {
        dnnl_primitive_desc_t made = nullptr;
        const dnnl_status_t status = function(&made, engine(), arguments..., attributes_.get());
        return finished(status, made);
    }
#else
    template <class Desc, class Init, class... Arguments>
    Descriptor create(Init function, Arguments... arguments) {
        const auto desc = std::make_shared<Desc>();
        dnnl_primitive_desc_iterator_t list = nullptr;
        dnnl_status_t status = function(desc.get(), arguments...);
        if (status == dnnl_success) {
            status = dnnl_primitive_desc_iterator_create(&list, desc.get(), attributes_.get(), engine(),
                                                         state_->forward.get());
        }
        state_->op_desc = desc;
        state_->list = {list, dnnl_primitive_desc_iterator_destroy};
        return finished(status, status == dnnl_success ? dnnl_primitive_desc_iterator_fetch(list) : nullptr);
    }
#endif

    /// In 2.x, one descriptor stands for both.
    void require_output_like_input() const {
        if (DNNL_VERSION_MAJOR >= 3 || md(src) == nullptr || md(dst) == nullptr) return;
        const MemoryDesc& in = operands_.at(src);
        const MemoryDesc& out = operands_.at(dst);
        if (out != in && out != MemoryDesc(in.dims(), in.type(), "any")) {
            refuse_as_too_new("another type or layout for that output");
        }
    }

#define SLIDING sizes.strides.data(), sizes.dilations.data(), sizes.front.data(), sizes.back.data()
#define CONVOLUTION(name)                                                                               \
    Descriptor name() {                                                                                 \
        const WindowSizes sizes(op_.window);                                                            \
        if (op_.propagation == Propagation::backward_data) {                                            \
            return BACKWARD(name##_backward_data, dilated_##name##_backward_data_desc_init, name,       \
                            algorithm(), md(diff(src)), md(weights), md(diff(dst)), SLIDING);           \
        }                                                                                               \
        if (op_.is_backward()) {                                                                        \
            return BACKWARD(name##_backward_weights, dilated_##name##_backward_weights_desc_init, name, \
                            algorithm(), md(src), md(diff(weights)), md(diff(bias)), md(diff(dst)),     \
                            SLIDING);                                                                   \
        }                                                                                               \
        return FORWARD(name##_forward, dilated_##name##_forward_desc_init, name, prop(), algorithm(),   \
                       md(src), md(weights), md(bias), md(dst), SLIDING);                               \
    }

    CONVOLUTION(convolution)
    CONVOLUTION(deconvolution)

    Descriptor inner_product() {
        if (op_.propagation == Propagation::backward_data) {
            return BACKWARD(inner_product_backward_data, inner_product_backward_data_desc_init, inner_product,
                            md(diff(src)), md(weights), md(diff(dst)));
        }
        if (op_.is_backward()) {
            return BACKWARD(inner_product_backward_weights, inner_product_backward_weights_desc_init,
                            inner_product, md(src), md(diff(weights)), md(diff(bias)), md(diff(dst)));
        }
        return FORWARD(inner_product_forward, inner_product_forward_desc_init, inner_product, prop(), md(src),
                       md(weights), md(bias), md(dst));
    }

    Descriptor pooling() {
        const WindowSizes sizes(op_.window);
#define POOLING \
    sizes.strides.data(), sizes.kernel.data(), sizes.dilations.data(), sizes.front.data(), sizes.back.data()
        if (op_.is_backward()) {
            return BACKWARD(pooling_backward, pooling_v2_backward_desc_init, pooling_v2, algorithm(),
                            md(diff(src)), md(diff(dst)), POOLING);
        }
        return FORWARD(pooling_forward, pooling_v2_forward_desc_init, pooling_v2, prop(), algorithm(),
                       md(src), md(dst), POOLING);
    }

    unsigned flags() const {
        static const std::map<char, unsigned> bits {
            {'G', dnnl_use_global_stats}, {'C', dnnl_use_scale}, {'H', dnnl_use_shift},
                {'R', dnnl_fuse_norm_relu},
#if ONEDNN_SINCE(3, 1)
                {'A', dnnl_fuse_norm_add_relu}, {'O', dnnl_rnn_flags_diff_weights_overwrite},
#endif
#if ONEDNN_SINCE(3, 9)
                {'M', dnnl_rms_norm},
#endif
        };
        unsigned all = 0;
        for (const char letter : op_.flags) {
            if (!bits.contains(letter)) refuse_as_too_new(std::string("the flag ") + letter);
            all |= bits.at(letter);
        }
        return all;
    }

    Descriptor batch_normalization() {
        require_output_like_input();
        if (op_.is_backward()) {
            return BACKWARD(batch_normalization_backward, batch_normalization_backward_desc_init,
                            batch_normalization, prop(), md(diff(src)), V3(md(diff(dst))) md(src),
                            op_.epsilon, flags());
        }
        return FORWARD(batch_normalization_forward, batch_normalization_forward_desc_init,
                       batch_normalization, prop(), md(src), V3(md(dst)) op_.epsilon, flags());
    }

    Descriptor layer_normalization() {
        require_output_like_input();
        if (op_.is_backward()) {
            return BACKWARD(layer_normalization_backward, layer_normalization_backward_desc_init,
                            layer_normalization, prop(), md(diff(src)), V3(md(diff(dst))) md(src),
                            md(variance), op_.epsilon, flags());
        }
        return FORWARD(layer_normalization_forward, layer_normalization_forward_desc_init,
                       layer_normalization, prop(), md(src), V3(md(dst)) md(variance), op_.epsilon, flags());
    }

    Descriptor eltwise() {
        require_output_like_input();
        const dnnl_alg_kind_t function = function_named(op_.algorithm, op_.alpha, op_.beta);
        if (op_.is_backward()) {
            const DescHandle data = md(op_.algorithm.ends_with("_for_bwd") ? dst : src);
            return BACKWARD(eltwise_backward, eltwise_backward_desc_init, eltwise, function, md(diff(src)),
                            V3(md(diff(dst))) data, op_.alpha, op_.beta);
        }
        return FORWARD(eltwise_forward, eltwise_forward_desc_init, eltwise, prop(), function, md(src),
                       V3(md(dst)) op_.alpha, op_.beta);
    }

    Descriptor softmax() {
#if ONEDNN_SINCE(2, 6)
        if (op_.is_backward()) {
            return BACKWARD(softmax_backward, softmax_v2_backward_desc_init, softmax_v2, algorithm(),
                            md(diff(src)), md(diff(dst)), md(dst), op_.axis);
        }
        return FORWARD(softmax_forward, softmax_v2_forward_desc_init, softmax_v2, prop(), algorithm(),
                       md(src), md(dst), op_.axis);
#else
        require_output_like_input();
        const bool is_log = op_.algorithm == "softmax_log";
        if (op_.is_backward()) {
            return create<dnnl_softmax_desc_t>(
                is_log ? dnnl_logsoftmax_backward_desc_init : dnnl_softmax_backward_desc_init, md(diff(src)),
                md(dst), op_.axis);
        }
        return create<dnnl_softmax_desc_t>(
            is_log ? dnnl_logsoftmax_forward_desc_init : dnnl_softmax_forward_desc_init, prop(), md(src),
            op_.axis);
#endif
    }

// The tensors of each cell in oneDNN's order, for `of` as `md` or `gradient`.
#define PLAIN(of) of(src), of(src_iter), of(weights), of(weights_iter), of(bias), of(dst), of(dst_iter)
#define ATTENDING(of) \
    of(src), of(src_iter), of(attention), of(weights), of(weights_iter), of(bias), of(dst), of(dst_iter)
#define REMEMBERING(of)                                                                                 \
    of(src), of(src_iter), of(src_iter_c), of(weights), of(weights_iter), of(peephole), of(projection), \
        of(bias), of(dst), of(dst_iter), of(dst_iter_c)
#define CELL(name, init, TENSORS)                                                                 \
    (op_.is_backward()                                                                            \
         ? BACKWARD(name##_backward, name##_backward_##init, rnn, prop(), direction, TENSORS(md), \
                    TENSORS(gradient), flags())                                                   \
         : FORWARD(name##_forward, name##_forward_##init, rnn, prop(), direction, TENSORS(md), flags()))

    DescHandle gradient(Arg tensor) const {
        return md(diff(tensor));
    }

    Descriptor rnn() {
        constexpr std::array directions{dnnl_unidirectional_left2right, dnnl_bidirectional_concat,
                                        dnnl_unidirectional_right2left, dnnl_bidirectional_sum};
        const dnnl_rnn_direction_t direction = directions.at(static_cast<std::size_t>(op_.direction));
        if (op_.algorithm == "vanilla_lstm") return CELL(lstm, desc_init_v3, REMEMBERING);
        if (op_.algorithm == "vanilla_gru") return CELL(gru, desc_init, PLAIN);
        if (op_.algorithm == "lbr_gru") return CELL(lbr_gru, desc_init, PLAIN);
#if ONEDNN_SINCE(2, 6)
        if (op_.algorithm == "vanilla_augru") return CELL(augru, desc_init, ATTENDING);
        if (op_.algorithm == "lbr_augru") return CELL(lbr_augru, desc_init, ATTENDING);
#endif
        if (op_.algorithm != "vanilla_rnn") refuse_as_too_new(op_.algorithm);
        const dnnl_alg_kind_t activation = algorithm_named(op_.activation);
        if (op_.is_backward()) {
            return BACKWARD(vanilla_rnn_backward, vanilla_rnn_backward_desc_init, rnn, prop(), activation,
                            direction, PLAIN(md), PLAIN(gradient), flags(), op_.alpha, op_.beta);
        }
        return FORWARD(vanilla_rnn_forward, vanilla_rnn_forward_desc_init, rnn, prop(), activation, direction,
                       PLAIN(md), flags(), op_.alpha, op_.beta);
    }

    Descriptor reorder() {
        dnnl_primitive_desc_t made = nullptr;
        state_->has_list = false;
        const dnnl_status_t status = dnnl_reorder_primitive_desc_create(&made, md(src), engine(), md(dst),
                                                                        engine(), attributes_.get());
        return finished(status, made);
    }

    Descriptor of_several_sources() {
        const bool is_sum = op_.kind == LayerKind::sum;
        state_->has_list = false;
#if ONEDNN_SINCE(3, 0)
        std::vector<DescHandle> sources;
        while (const DescHandle next = md(nth_src(sources.size()))) sources.push_back(next);
        const auto count = static_cast<int>(sources.size());
        return is_sum
                   ? create(dnnl_sum_primitive_desc_create, md(dst), count, op_.scales.data(), sources.data())
                   : create(dnnl_concat_primitive_desc_create, md(dst), count, op_.axis, sources.data());
#else
        std::vector<dnnl_memory_desc_t> sources;
        while (const DescHandle next = md(nth_src(sources.size()))) sources.push_back(*next);
        const auto count = static_cast<int>(sources.size());
        dnnl_primitive_desc_t made = nullptr;
        const dnnl_status_t status =
            is_sum ? dnnl_sum_primitive_desc_create(&made, md(dst), count, op_.scales.data(), sources.data(),
                                                    attributes_.get(), engine())
                   : dnnl_concat_primitive_desc_create(&made, md(dst), count, op_.axis, sources.data(),
                                                       attributes_.get(), engine());
        return finished(status, made);
#endif
    }

    const OpDesc& op_;
    const Operands& operands_;
    std::shared_ptr<dnnl_primitive_attr> attributes_;
    std::shared_ptr<Descriptor::State> state_ = std::make_shared<Descriptor::State>();
};

}  // namespace

Descriptor describe(const OpDesc& op, const Operands& operands, const Descriptor* forward) {
    return Describer(op, operands, forward).describe();
}

Descriptor describe_sum_over_axes(const MemoryDesc& full, const MemoryDesc& sums) {
    return Describer({}, {{src, full}, {dst, sums}}, nullptr).sum_over_axes();
}

}  // namespace backlash::kernels
