// Every cell and configuration of benchdnn's rnn driver.

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "cases/kinds/kinds.hpp"
#include "cases/primitives/tags.hpp"

namespace backlash::inline cases {
namespace {

struct RnnTypes {
    DataType src;
    DataType state;
    DataType cell;  // and the bias
    DataType weights;
    DataType dst;
};

/// benchdnn's --cfg.
const Named<RnnTypes>& configurations() {
    using enum DataType;
    static const Named<RnnTypes> all{
        {"f32", {f32, f32, f32, f32, f32}},       {"bf16f32", {bf16, bf16, f32, bf16, bf16}},
        {"bf16", {bf16, bf16, bf16, bf16, bf16}}, {"f16f32", {f16, f16, f32, f16, f16}},
        {"f16", {f16, f16, f16, f16, f16}},       {"u8u8u8u8", {u8, u8, f32, s8, u8}},
        {"u8u8u8f32", {u8, u8, f32, s8, f32}},    {"f32u8f32u8", {u8, f32, f32, s8, u8}},
        {"f32u8f32f32", {u8, f32, f32, s8, f32}}, {"s8s8s8s8", {s8, s8, f32, s8, s8}},
        {"s8s8s8f32", {s8, s8, f32, s8, f32}},    {"f32s8f32s8", {s8, f32, f32, s8, s8}},
        {"f32s8f32f32", {s8, f32, f32, s8, f32}}};
    return all;
}

void state_tensors(Statement& statement, const RnnShape& shape, const RnnTypes& types) {
    using enum Arg;
    const std::string& cell = statement.op.algorithm;
    const bool is_lstm = cell == "vanilla_lstm";
    const bool has_peephole = statement.flag("with-peephole") && is_lstm;
    const bool projects = statement.flag("with-projection") && is_lstm;
    const std::int64_t hidden = shape.hidden_size;
    const std::int64_t output = projects ? statement.reader.size("dic", hidden) : hidden;
    const std::vector<std::string> tags = statement.each("tag", 3, "any");
    // Small enough that the state neither explodes nor saturates over a long sequence.
    const float spread =
        1 / std::sqrt(static_cast<float>(std::max({shape.input_size, shape.state_size, hidden})));
    const auto add = [&](Arg tensor, const Dims& dims, DataType type, const std::string& tag,
                         const std::string& of_gradient) {
        StatedTensor& added = statement.add(tensor, dims, type, tag);
        if (is_parameter(tensor)) added.range = {-spread, spread};
        if (statement.op.is_backward()) statement.add(diff(tensor), dims, DataType::f32, of_gradient);
    };
    const auto stacked = [&](const Dims& dims) {
        return concatenated({shape.layers, shape.directions()}, dims);
    };
    const std::string weights_tag = statement.op.is_backward() ? "any" : tags[1];

    add(src, {shape.steps, shape.batch, shape.input_size}, types.src, tags[0], tags[0]);
    add(src_iter, stacked({shape.batch, shape.state_size}), types.state, "abx", "any");
    add(weights, stacked({shape.input_size, shape.gates, hidden}), types.weights, weights_tag, tags[1]);
    add(weights_iter, stacked({shape.state_size, shape.gates, hidden}), types.weights, weights_tag, tags[1]);
    add(bias, stacked({shape.gates + (cell.starts_with("lbr") ? 1 : 0), hidden}), types.cell, "any", "any");
    add(dst, {shape.steps, shape.batch, shape.direction == RnnDirection::bi ? 2 * output : output}, types.dst,
        tags[2], tags[2]);
    add(dst_iter, stacked({shape.batch, output}), types.state, "abx", "any");
    if (is_lstm) {
        for (const Arg tensor : {src_iter_c, dst_iter_c}) {
            add(tensor, stacked({shape.batch, hidden}), types.cell, "abx", "any");
        }
    }
    if (contains(cell, "augru")) add(attention, {shape.steps, shape.batch, 1}, types.src, "abx", "abx");
    if (has_peephole) add(peephole, stacked({3, hidden}), DataType::f32, "abx", "abx");
    if (projects) {
        add(projection, stacked({hidden, output}), is_integer(types.weights) ? types.weights : DataType::f32,
            "any", "any");
    }
}

/// The scales take the data and the weights to about half of what their types hold.
void quantise(Statement& statement, const RnnShape& shape) {
    constexpr float half_range = 60;
    const auto& tensors = statement.primitive.tensors;
    const auto count_for = [&](const char* option, std::int64_t channels) {
        return statement.reader.word(option, {"common", "per_oc"}) == "per_oc" ? channels : 1;
    };
    statement.op.attributes.rnn = {half_range, half_range / tensors.at(Arg::weights).range.high,
                                   count_for("scaling", shape.gates * shape.hidden_size),
                                   tensors.contains(Arg::projection)
                                       ? count_for("scaling-proj", tensors.at(Arg::projection).dims.back())
                                       : 0};
}

/// One element after each step of a sequence, and after each row of a state.
void leave_gaps(StatedPrimitive& primitive) {
    using enum Arg;
    for (auto& [argument, tensor] : primitive.tensors) {
        const auto order = plain_order(tensor.tag);
        if (!order || element_count(tensor.dims) > 0x1p60) continue;
        if (argument == src || argument == dst) {
            tensor.strides = dense_strides(tensor.dims, *order);
            ++tensor.strides[order->front()];
        } else if (argument == src_iter || argument == src_iter_c || argument == dst_iter ||
                   argument == dst_iter_c) {
            Dims wider = tensor.dims;
            ++wider.back();
            tensor.strides = dense_strides(wider, *order);
        }
    }
}

}  // namespace

void state_rnn(Statement& statement) {
    CaseReader& reader = statement.reader;
    OpDesc& op = statement.op;
    op.algorithm = lowered(reader.word(
        "alg", {"VANILLA_RNN", "VANILLA_LSTM", "VANILLA_GRU", "LBR_GRU", "VANILLA_AUGRU", "LBR_AUGRU"}));
    op.activation =
        "eltwise_" +
        lowered(reader.word(
            "activation", {"RELU", "TANH", "LOGISTIC", "UNDEF"},
            {{"eltwise_relu", "RELU"}, {"eltwise_tanh", "TANH"}, {"eltwise_logistic", "LOGISTIC"}}));
    op.flags = statement.letters("O");
    op.alpha = 0.9F;  // benchdnn's slope for relu
    const bool is_lstm = op.algorithm == "vanilla_lstm";
    const std::int64_t gru_gates = contains(op.algorithm, "gru") ? 3 : 1;
    RnnShape shape = read_rnn(reader, is_lstm ? 4 : gru_gates);
    shape.layers = reader.count("l").value_or(shape.layers);
    shape.steps = reader.count("t").value_or(shape.steps);
    op.direction = shape.direction;
    statement.shape = shape;
    const RnnTypes& types = configurations().at(reader.word("cfg", configurations().names()));
    state_tensors(statement, shape, types);
    if (types.weights == DataType::s8) quantise(statement, shape);
    if (!statement.flag("trivial-strides", true)) leave_gaps(statement.primitive);
    for (const char* option : {"scaling", "scaling-proj"}) reader.word(option, {"common", "per_oc"});

    double weights = 0;
    for (const auto& [argument, tensor] : statement.primitive.tensors) {
        if (argument == Arg::weights || argument == Arg::weights_iter || argument == Arg::projection) {
            weights += element_count(tensor.dims);
        }
    }
    statement.flops = (op.is_backward() ? 4 : 2) * weights * element_count({shape.steps, shape.batch});
}

}  // namespace backlash::inline cases
