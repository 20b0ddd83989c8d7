#pragma once

#include "base/fields.hpp"
#include "cases/primitives/primitive.hpp"

namespace backlash::inline cases {

/// The function that a layer computes, where its kind has several.
// clang-format off
enum class Algorithm {
    none,
    rnn_relu, rnn_tanh, lstm, gru,
    add, sub, mul, div, max, min, avg_np, avg_p,
    relu, gelu_erf, gelu_tanh, tanh, logistic, swish, elu, clip, exp, log, sqrt, square, abs, mish, linear,
    softmax, logsoftmax
};
constexpr auto spellings(Algorithm) {
    return std::array{
        "none",
        "rnn_relu", "rnn_tanh", "lstm", "gru",
        "add", "sub", "mul", "div", "max", "min", "avg_np", "avg_p",
        "relu", "gelu_erf", "gelu_tanh", "tanh", "logistic", "swish", "elu", "clip", "exp", "log", "sqrt",
        "square", "abs", "mish", "linear",
        "softmax", "logsoftmax"};
}
// clang-format on

/// oneDNN's name for it, such as pooling_max.
std::string onednn_algorithm(LayerKind kind, Algorithm algorithm);

/// What is computed. Whatever changes the results beyond rounding belongs here, and the rest in Variant.
struct Problem {
    LayerKind kind = LayerKind::conv;
    Shape shape;
    std::int64_t batch = 0;
    DataType type = DataType::f32;  // of several, the least exact
    Algorithm algorithm = Algorithm::none;
    Named<StatedPrimitive> primitives;  // by pass, where the case is not a layer's training step

    double element_bytes() const { return bytes_in(type); }
    double bytes_of(const Dims& dims) const { return element_bytes() * element_count(dims); }
};

}  // namespace backlash::inline cases
