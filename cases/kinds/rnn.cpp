#include <fmt/core.h>

#include "cases/kinds/kinds.hpp"

namespace backlash::inline cases {
namespace {

void check_sizes(const CaseReader& reader, const RnnShape& shape, Algorithm cell) {
    if (shape.state_size != shape.hidden_size && (shape.steps > 1 || cell == Algorithm::gru)) {
        reader.fail_degenerate(
            "dhc", "the state that a step gives is the state that the next takes; make dhc equal to sic");
    }
    if (shape.input_size != shape.hidden_size && shape.layers > 1) {
        reader.fail_degenerate("slc",
                               "stacked layers share one input size; make slc equal to dhc, or use l1");
    }
}

struct Cell {
    std::int64_t gates;
    const char* benchdnn;
};

Cell cell_of(Algorithm algorithm) {
    if (algorithm == Algorithm::lstm) return {4, "VANILLA_LSTM"};
    if (algorithm == Algorithm::gru) return {3, "VANILLA_GRU"};
    return {1, algorithm == Algorithm::rnn_relu ? "VANILLA_RNN --activation=RELU"
                                                : "VANILLA_RNN --activation=TANH"};
}

std::string benchdnn_arguments(const Cell& cell, const RnnShape& shape, const char* propagation) {
    constexpr std::array directions{"left2right", "concat", "right2left", "sum"};
    return fmt::format("--prop={} --alg={} --direction={} l{}t{}mb{}sic{}slc{}dhc{}", propagation,
                       cell.benchdnn, directions.at(static_cast<std::size_t>(shape.direction)), shape.layers,
                       shape.steps, shape.batch, shape.state_size, shape.input_size, shape.hidden_size);
}

}  // namespace

RnnShape read_rnn(CaseReader& reader, std::int64_t gates) {
    // dic only matters to an LSTM with projection; without one, benchdnn ignores it too.
    reader.read_keys({"l", "t", "mb", "sic", "slc", "dhc", "dic"});
    const auto direction = reader.choice<RnnDirection>(
        "direction",
        {{"left2right", "uni"}, {"1", "uni"}, {"concat", "bi"}, {"2", "bi"}, {"right2left", "reverse"}});
    const std::int64_t state_size = reader.size("sic");
    return {.layers = reader.size("l", 1),
            .steps = reader.size("t", 1),
            .batch = reader.batch(),
            .input_size = reader.size("slc", state_size),
            .state_size = state_size,
            .hidden_size = reader.size("dhc", state_size),
            .gates = gates,
            .direction = direction.value_or(RnnDirection::uni)};
}

void describe_rnn(CaseReader& reader, Case& layer) {
    layer.problem.algorithm =
        reader.algorithm({Algorithm::rnn_relu, Algorithm::rnn_tanh, Algorithm::lstm, Algorithm::gru},
                         {{"vanilla_rnn", "rnn_relu"}, {"vanilla_lstm", "lstm"}, {"vanilla_gru", "gru"}});
    const Cell cell = cell_of(layer.problem.algorithm);
    const RnnShape shape = read_rnn(reader, cell.gates);
    check_sizes(reader, shape, layer.problem.algorithm);
    layer.problem.shape = shape;
    layer.problem.batch = shape.batch;

    const double weights =
        element_count({shape.layers, shape.directions(), shape.input_size + shape.state_size, shape.gates,
                       shape.hidden_size});
    const double tokens = element_count({shape.steps, shape.batch});
    const double sequences = tokens * static_cast<double>(shape.input_size + shape.output_size());
    const double saved_gates =
        tokens * element_count({shape.layers, shape.directions(), shape.gates, shape.hidden_size});
    layer.tensor_bytes = 2 * layer.problem.element_bytes() * (weights + sequences + saved_gates);
    // Each step waits for the one before it, so the recurrent weights are read again for every step.
    const double rereads = element_count({shape.steps - 1, shape.layers, shape.directions(), shape.state_size,
                                          shape.gates, shape.hidden_size});
    const double bytes = layer.problem.element_bytes() * (weights + sequences + saved_gates + rereads);
    // Backward makes two products, for data and for weights, for each one of forward.
    layer.passes = {
        {pass::fwd, {2 * tokens * weights, bytes, benchdnn_arguments(cell, shape, "FWD_D")}},
        {pass::bwd, {4 * tokens * weights, 2 * bytes, benchdnn_arguments(cell, shape, "BWD_DW")}}};
}

}  // namespace backlash::inline cases
