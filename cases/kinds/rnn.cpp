#include <fmt/core.h>

#include "cases/kinds/kinds.hpp"

namespace backlash::inline cases {
namespace {

void check_sizes(const CaseReader& reader, const RnnShape& shape, const std::string& cell) {
    if (shape.state_size != shape.hidden_size && (shape.steps > 1 || cell == "gru")) {
        reader.fail_degenerate(
            "dhc", "the state that a step gives is the state that the next takes; make dhc equal to sic");
    }
    if (shape.input_size != shape.hidden_size && shape.layers > 1) {
        reader.fail_degenerate("slc",
                               "stacked layers share one input size; make slc equal to dhc, or use l1");
    }
}

std::string benchdnn_arguments(const Case& layer, const RnnShape& shape, const char* propagation) {
    static const Named<std::string> cells{{"lstm", "VANILLA_LSTM"},
                                          {"gru", "VANILLA_GRU"},
                                          {"rnn_relu", "VANILLA_RNN --activation=RELU"},
                                          {"rnn_tanh", "VANILLA_RNN --activation=TANH"}};
    return fmt::format("--rnn --prop={} --alg={} --direction={} l{}t{}mb{}sic{}slc{}dhc{}", propagation,
                       cells.at(layer.algorithm), shape.direction, shape.layers, shape.steps, shape.batch,
                       shape.state_size, shape.input_size, shape.hidden_size);
}

}  // namespace

void describe_rnn(CaseReader& reader, Case& layer) {
    // dic only matters to an LSTM with projection; without one, benchdnn ignores it too.
    reader.read_keys({"l", "t", "mb", "sic", "slc", "dhc", "dic"});
    layer.algorithm =
        reader.choice("alg", {"rnn_relu", "rnn_tanh", "lstm", "gru"},
                      {{"vanilla_rnn", "rnn_relu"}, {"vanilla_lstm", "lstm"}, {"vanilla_gru", "gru"}});
    static const Named<std::int64_t> gates{{"rnn_relu", 1}, {"rnn_tanh", 1}, {"gru", 3}, {"lstm", 4}};
    static const Named<std::string> directions{
        {"uni", "left2right"}, {"bi", "concat"}, {"reverse", "right2left"}, {"sum", "sum"}};
    const std::string direction = reader.choice(
        "direction", directions.names(),
        {{"left2right", "uni"}, {"1", "uni"}, {"concat", "bi"}, {"2", "bi"}, {"right2left", "reverse"}});

    const std::int64_t state_size = reader.size("sic");
    const RnnShape shape{.layers = reader.size("l", 1),
                         .steps = reader.size("t", 1),
                         .batch = reader.batch(),
                         .input_size = reader.size("slc", state_size),
                         .state_size = state_size,
                         .hidden_size = reader.size("dhc", state_size),
                         .gates = gates.at(layer.algorithm),
                         .direction = directions.at(direction)};
    check_sizes(reader, shape, layer.algorithm);
    layer.shape = shape;
    layer.batch = shape.batch;

    const double weights =
        element_count({shape.layers, shape.directions(), shape.input_size + shape.state_size, shape.gates,
                       shape.hidden_size});
    const double tokens = element_count({shape.steps, shape.batch});
    const double sequences = tokens * static_cast<double>(shape.input_size + shape.output_size());
    const double saved_gates =
        tokens * element_count({shape.layers, shape.directions(), shape.gates, shape.hidden_size});
    layer.tensor_bytes = 2 * layer.element_bytes() * (weights + sequences + saved_gates);
    // Each step waits for the one before it, so the recurrent weights are read again for every step.
    const double rereads = element_count({shape.steps - 1, shape.layers, shape.directions(), shape.state_size,
                                          shape.gates, shape.hidden_size});
    const double bytes = layer.element_bytes() * (weights + sequences + saved_gates + rereads);
    // Backward makes two products, for data and for weights, for each one of forward.
    layer.passes = {
        {pass::fwd, {2 * tokens * weights, bytes, benchdnn_arguments(layer, shape, "FWD_D")}},
        {pass::bwd, {4 * tokens * weights, 2 * bytes, benchdnn_arguments(layer, shape, "BWD_DW")}}};
}

}  // namespace backlash::inline cases
