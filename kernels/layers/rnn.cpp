#include <cmath>

#include "kernels/layers/layers.hpp"

namespace backlash::kernels {
namespace {

Operands operands_of(const Problem& problem, const Variant& variant, const RnnShape& shape) {
    Operands operands;
    // Whatever the type of the data, oneDNN keeps all gradients in f32.
    const auto add = [&](Arg tensor, const Dims& sizes, DataType type, Layout layout) {
        const Dims dims = concatenated({shape.layers, shape.directions()}, sizes);
        operands[tensor] = laid_out(dims, type, layout);
        operands[diff(tensor)] = laid_out(dims, DataType::f32, layout);
    };
    const auto add_sequence = [&](Arg tensor, std::int64_t width) {
        const Dims dims{shape.steps, shape.batch, width};
        const bool batch_first = variant.layout == Layout::nhwc;
        const std::vector<std::size_t> order{batch_first ? 1U : 0U, batch_first ? 0U : 1U, 2};
        operands[tensor] = with_axis_order(dims, problem.type, order);
        operands[diff(tensor)] = with_axis_order(dims, DataType::f32, order);
    };
    add_sequence(Arg::src, shape.input_size);
    add_sequence(Arg::dst, shape.output_size());
    add(Arg::src_iter, {shape.batch, shape.state_size}, problem.type, Layout::nchw);
    add(Arg::dst_iter, {shape.batch, shape.hidden_size}, problem.type, Layout::nchw);
    add(Arg::weights, {shape.input_size, shape.gates, shape.hidden_size}, problem.type, Layout::any);
    add(Arg::weights_iter, {shape.state_size, shape.gates, shape.hidden_size}, problem.type, Layout::any);
    add(Arg::bias, {shape.gates, shape.hidden_size}, DataType::f32, Layout::nchw);
    if (problem.algorithm != Algorithm::lstm) return operands;
    for (const Arg cell : {Arg::src_iter_c, Arg::dst_iter_c}) {
        add(cell, {shape.batch, shape.hidden_size}, DataType::f32, Layout::nchw);
    }
    return operands;
}

}  // namespace

void build_rnn(StepBuilder& builder) {
    const Problem& problem = builder.problem();
    const auto& shape = builder.shape<RnnShape>();
    const Operands operands = operands_of(problem, builder.variant(), shape);
    const OpDesc op{.kind = LayerKind::rnn,
                    .algorithm = onednn_algorithm(LayerKind::rnn, problem.algorithm),
                    .activation = problem.algorithm == Algorithm::rnn_relu ? "eltwise_relu" : "eltwise_tanh",
                    .direction = shape.direction};
    std::vector<Arg> tensors;
    for (const auto& [argument, desc] : operands) {
        if (argument.part == Argument::Part::itself) tensors.push_back(argument.tensor);
    }
    // Small enough that the state neither explodes nor saturates over a long sequence.
    const float spread = 1 / std::sqrt(static_cast<float>(std::max(shape.input_size, shape.state_size)));

    builder.begin(pass::fwd);
    const Descriptor forward = builder.select(describe(op, operands));
    Bindings reads;
    Bindings writes;
    for (const Arg tensor : tensors) {
        const MemoryDesc desc = forward.argument(tensor);
        if (is_output(tensor)) {
            writes.emplace_back(tensor, builder.result(tensor_name(tensor, op.kind), desc));
        } else {
            reads.emplace_back(
                tensor, builder.input(tensor_name(tensor, op.kind), desc,
                                      is_parameter(tensor) ? ValueRange{-spread, spread} : ValueRange{}));
        }
    }
    writes.emplace_back(Arg::workspace, builder.scratch("workspace", forward.argument(Arg::workspace)));
    builder.run(forward, reads, writes);

    builder.begin(pass::bwd);
    const Descriptor backward = builder.select(describe(op.as(Propagation::backward), operands, &forward));
    builder.replay_forward();
    reads.insert(reads.end(), writes.begin(), writes.end());
    writes.clear();
    for (const Arg tensor : tensors) {
        const std::string name = tensor_name(diff(tensor), op.kind);
        const MemoryDesc desc = backward.argument(diff(tensor));
        if (is_output(tensor)) {
            reads.emplace_back(diff(tensor), builder.input(name, desc));
            continue;
        }
        const Tensor gradient = builder.result(name, desc);
        // oneDNN adds to the gradients of the parameters.
        if (is_parameter(tensor)) builder.add(Role::upkeep, [=] { clear(gradient); });
        writes.emplace_back(diff(tensor), gradient);
    }
    builder.run(backward, reads, writes);
}

}  // namespace backlash::kernels
