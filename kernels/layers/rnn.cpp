#include <cmath>

#include "kernels/layers/layers.hpp"

namespace backlash::kernels {
namespace {

enum class Use { input, parameter, output };

struct Argument {
    const char* name;
    Use use;
    int id;
    int gradient_id;
    MemoryDesc desc;
    MemoryDesc gradient_desc;
};

/// In the order in which oneDNN's descriptors take them.
std::vector<Argument> arguments_of(const Problem& problem, const Variant& variant, const RnnShape& shape) {
    std::vector<Argument> list;
    // Whatever the type of the data, oneDNN keeps all gradients in f32.
    const auto add = [&](const char* name, Use use, int id, int gradient_id, const Dims& dims, DataType type,
                         Layout layout) {
        list.push_back({name, use, id, gradient_id, laid_out(dims, type, layout),
                        laid_out(dims, DataType::f32, layout)});
    };
    const auto add_sequence = [&](const char* name, Use use, int id, int gradient_id, std::int64_t width) {
        const Dims dims{shape.steps, shape.batch, width};
        const bool batch_first = variant.layout == Layout::nhwc;
        const std::vector<std::size_t> order{batch_first ? 1U : 0U, batch_first ? 0U : 1U, 2};
        list.push_back({name, use, id, gradient_id, with_axis_order(dims, problem.type, order),
                        with_axis_order(dims, DataType::f32, order)});
    };
    const auto stacked = [&](const Dims& dims) {
        return concatenated({shape.layers, shape.directions()}, dims);
    };
    const Dims state = stacked({shape.batch, shape.hidden_size});
    const bool has_cell = problem.algorithm == Algorithm::lstm;

    add_sequence("src", Use::input, DNNL_ARG_SRC_LAYER, DNNL_ARG_DIFF_SRC_LAYER, shape.input_size);
    add("src_iter", Use::input, DNNL_ARG_SRC_ITER, DNNL_ARG_DIFF_SRC_ITER,
        stacked({shape.batch, shape.state_size}), problem.type, Layout::nchw);
    if (has_cell) {
        add("src_iter_c", Use::input, DNNL_ARG_SRC_ITER_C, DNNL_ARG_DIFF_SRC_ITER_C, state, DataType::f32,
            Layout::nchw);
    }
    add("weights_layer", Use::parameter, DNNL_ARG_WEIGHTS_LAYER, DNNL_ARG_DIFF_WEIGHTS_LAYER,
        stacked({shape.input_size, shape.gates, shape.hidden_size}), problem.type, Layout::any);
    add("weights_iter", Use::parameter, DNNL_ARG_WEIGHTS_ITER, DNNL_ARG_DIFF_WEIGHTS_ITER,
        stacked({shape.state_size, shape.gates, shape.hidden_size}), problem.type, Layout::any);
    add("bias", Use::parameter, DNNL_ARG_BIAS, DNNL_ARG_DIFF_BIAS, stacked({shape.gates, shape.hidden_size}),
        DataType::f32, Layout::nchw);
    add_sequence("dst", Use::output, DNNL_ARG_DST_LAYER, DNNL_ARG_DIFF_DST_LAYER, shape.output_size());
    add("dst_iter", Use::output, DNNL_ARG_DST_ITER, DNNL_ARG_DIFF_DST_ITER, state, problem.type,
        Layout::nchw);
    if (has_cell) {
        add("dst_iter_c", Use::output, DNNL_ARG_DST_ITER_C, DNNL_ARG_DIFF_DST_ITER_C, state, DataType::f32,
            Layout::nchw);
    }
    return list;
}

/// The forward descriptor, or with its hint the backward one. `cell` is what comes before the tensors.
template <class Forward, class Backward, std::size_t... Index>
Descriptor describe_cell(const std::vector<Argument>& list, std::index_sequence<Index...> /*tensors*/,
                         const Descriptor* hint, const auto&... cell) {
    if (hint == nullptr) return describe<Forward>(training, cell..., list[Index].desc...);
    return describe_backward<Backward, Forward>(*hint, dnnl::prop_kind::backward, cell...,
                                                list[Index].desc..., list[Index].gradient_desc...);
}

Descriptor describe_rnn(const Problem& problem, const std::vector<Argument>& list, const Descriptor* hint) {
    using dnnl::rnn_direction;
    constexpr std::array directions{
        rnn_direction::unidirectional_left2right, rnn_direction::bidirectional_concat,
        rnn_direction::unidirectional_right2left, rnn_direction::bidirectional_sum};
    const rnn_direction direction =
        directions.at(static_cast<std::size_t>(std::get<RnnShape>(problem.shape).direction));
    if (problem.algorithm == Algorithm::lstm) {
        return describe_cell<dnnl::lstm_forward, dnnl::lstm_backward>(list, std::make_index_sequence<9>(),
                                                                      hint, direction);
    }
    if (problem.algorithm == Algorithm::gru) {
        return describe_cell<dnnl::gru_forward, dnnl::gru_backward>(list, std::make_index_sequence<7>(), hint,
                                                                    direction);
    }
    const auto activation = problem.algorithm == Algorithm::rnn_relu ? dnnl::algorithm::eltwise_relu
                                                                     : dnnl::algorithm::eltwise_tanh;
    return describe_cell<dnnl::vanilla_rnn_forward, dnnl::vanilla_rnn_backward>(
        list, std::make_index_sequence<7>(), hint, activation, direction);
}

}  // namespace

void build_rnn(StepBuilder& builder) {
    const auto& shape = builder.shape<RnnShape>();
    const std::vector<Argument> list = arguments_of(builder.problem(), builder.variant(), shape);
    // Small enough that the state neither explodes nor saturates over a long sequence.
    const float spread = 1 / std::sqrt(static_cast<float>(std::max(shape.input_size, shape.state_size)));

    builder.begin(pass::fwd);
    const Descriptor forward = builder.select(describe_rnn(builder.problem(), list, nullptr));
    Bindings reads;
    Bindings writes;
    for (const Argument& argument : list) {
        const MemoryDesc desc = forward.argument(argument.id);
        if (argument.use == Use::output) {
            writes.emplace_back(argument.id, builder.result(argument.name, desc));
        } else {
            const ValueRange range =
                argument.use == Use::parameter ? ValueRange{-spread, spread} : ValueRange{};
            reads.emplace_back(argument.id, builder.input(argument.name, desc, range));
        }
    }
    writes.emplace_back(DNNL_ARG_WORKSPACE,
                        builder.scratch("workspace", forward.argument(DNNL_ARG_WORKSPACE)));
    builder.run(forward, reads, writes);

    builder.begin(pass::bwd);
    const Descriptor backward = builder.select(describe_rnn(builder.problem(), list, &forward));
    builder.replay_forward();
    reads.insert(reads.end(), writes.begin(), writes.end());
    writes.clear();
    for (const Argument& argument : list) {
        const std::string name = std::string("diff_") + argument.name;
        const MemoryDesc desc = backward.argument(argument.gradient_id);
        if (argument.use == Use::output) {
            reads.emplace_back(argument.gradient_id, builder.input(name, desc));
            continue;
        }
        const Tensor gradient = builder.result(name, desc);
        // oneDNN adds to the gradients of the parameters.
        if (argument.use == Use::parameter) builder.add(Role::upkeep, [=] { clear(gradient); });
        writes.emplace_back(argument.gradient_id, gradient);
    }
    builder.run(backward, reads, writes);
}

}  // namespace backlash::kernels
