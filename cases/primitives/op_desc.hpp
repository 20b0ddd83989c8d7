#pragma once

// A primitive in terms that every version of oneDNN shares. kernels/adapter is compiled with this on users'
// machines, so it needs nothing but the standard library.

#include <optional>
#include <string>
#include <vector>

#include "cases/layer_kind.hpp"

namespace backlash::inline cases {

enum class Arg {
    src,
    src_1,
    src_iter,
    src_iter_c,
    attention,
    weights,
    weights_iter,
    peephole,
    projection,
    bias,
    scale,
    shift,
    mean,
    variance,
    dst,
    dst_iter,
    dst_iter_c,
    workspace,
    scratchpad
};
constexpr auto spellings(Arg) {
    return std::array{"src",
                      "src1",
                      "src_iter",
                      "src_iter_c",
                      "attention",
                      "weights",
                      "weights_iter",
                      "weights_peephole",
                      "weights_projection",
                      "bias",
                      "scale",
                      "shift",
                      "mean",
                      "variance",
                      "dst",
                      "dst_iter",
                      "dst_iter_c",
                      "workspace",
                      "scratchpad"};
}

constexpr bool is_parameter(Arg tensor) {
    return tensor >= Arg::weights && tensor <= Arg::shift;
}

constexpr bool is_output(Arg tensor) {
    return tensor >= Arg::dst && tensor <= Arg::dst_iter_c;
}

/// One of the tensors that a primitive is run with.
struct Argument {
    enum class Part { itself, gradient, scales, zero_points, of_post_op };

    // NOLINTNEXTLINE(google-explicit-constructor): most arguments are the tensors themselves
    constexpr Argument(Arg of, Part which = Part::itself, std::optional<int> place = {})
        : tensor(of), part(which), index(place) {}
    auto operator<=>(const Argument&) const = default;

    Arg tensor;
    Part part;
    std::optional<int> index;  // among the post-ops, or the sources of a sum or a concat
};

constexpr Argument diff(Arg tensor) {
    return {tensor, Argument::Part::gradient};
}

constexpr Argument nth_src(std::size_t index) {
    return {Arg::src, Argument::Part::itself, static_cast<int>(index)};
}

struct PostOp {
    enum class Kind { sum, eltwise, binary, prelu };

    Kind kind = Kind::sum;
    std::string algorithm;
    float alpha = 0;  // of a sum, the scale
    float beta = 0;
    int zero_point = 0;
    std::optional<DataType> type;  // as which a sum reads the destination
    int mask = 0;

    /// Of a binary one or a prelu, at that place in the list.
    Argument operand(std::size_t index) const {
        return {kind == Kind::prelu ? Arg::weights : Arg::src_1, Argument::Part::of_post_op,
                static_cast<int>(index)};
    }
};

/// The scales or the zero points of one tensor.
struct Quantisation {
    Argument argument;
    int mask = 0;  // the axes along which they vary
    DataType type = DataType::f32;
    Dims groups;
    std::vector<float> values;  // for 2.x, which takes scales when it makes the primitive
};

struct RnnQuantisation {
    float data_scale = 1;
    float weights_scale = 1;
    std::int64_t weights_scales = 1;  // how many
    std::int64_t projection_scales = 0;
};

struct Attributes {
    std::vector<PostOp> post_ops;
    std::vector<Quantisation> quantisations;
    std::optional<RnnQuantisation> rnn;
    std::string fpmath = "strict";
    bool fpmath_for_integers = false;
    std::string accumulation = "strict";
    bool is_deterministic = false;
    bool has_users_scratchpad = false;
};

enum class Propagation { training, inference, backward_data, backward_weights, backward };

/// What one primitive does, whatever its tensors. Algorithms have oneDNN's names, such as eltwise_relu.
struct OpDesc {
    LayerKind kind = LayerKind::conv;
    Propagation propagation = Propagation::training;
    std::string algorithm;
    Window window;
    int axis = 0;
    float alpha = 0;
    float beta = 0;
    float epsilon = 0;
    std::string flags;  // benchdnn's letters
    std::string activation;
    RnnDirection direction = RnnDirection::uni;
    std::vector<float> scales;  // of a sum's sources
    Attributes attributes;

    bool is_backward() const { return propagation >= Propagation::backward_data; }

    OpDesc as(Propagation other) const {
        OpDesc changed = *this;
        changed.propagation = other;
        return changed;
    }
};

}  // namespace backlash::inline cases
