#pragma once

// The geometry of each kind of layer, with every default filled in.

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "base/names.hpp"

namespace backlash::inline cases {

using Dims = std::vector<std::int64_t>;

/// Stands for a size or a stride that a primitive is told only when it runs.
inline constexpr std::int64_t known_at_run_time = INT64_MIN;

/// A double, so that a size that would overflow can be seen and refused.
double element_count(const Dims& dims);
/// "64x128x256"
std::string to_text(const Dims& dims);
Dims concatenated(Dims front, const Dims& back);
/// A batch of matrices as one tall matrix, of the same rank.
Dims stacked_rows(const Dims& matrices);

/// With 1 for each axis that is not in the mask.
Dims masked(Dims dims, int mask);
/// The strides of a dense tensor whose axes lie in memory in this order, outermost first.
Dims dense_strides(const Dims& dims, const std::vector<std::size_t>& order);

enum class DataType { f32, bf16, f16, f64, f8_e5m2, f8_e4m3, f4_e2m1, e8m0, s32, s8, u8, s4, u4 };
constexpr auto spellings(DataType) {
    return std::array{"f32",  "bf16", "f16", "f64", "f8_e5m2", "f8_e4m3", "f4_e2m1",
                      "e8m0", "s32",  "s8",  "u8",  "s4",      "u4"};
}
double bytes_in(DataType type);
constexpr bool is_integer(DataType type) {
    return type >= DataType::s32;
}
/// How far two right results of that type may lie apart, relative to their size.
double tolerance_for(DataType type);

/// The order of activations in memory, for any number of spatial axes. `any` leaves it to the library.
enum class Layout { any, nchw, nhwc, blocked8, blocked16 };
constexpr auto spellings(Layout) {
    return std::array{"any", "nchw", "nhwc", "nChw8c", "nChw16c"};
}
std::string benchdnn_tag(Layout layout);

/// One spatial axis of a sliding window. As in oneDNN, a dilation of 0 is dense.
struct WindowAxis {
    std::int64_t input = 1;
    std::int64_t output = 1;
    std::int64_t kernel = 1;
    std::int64_t stride = 1;
    std::int64_t dilation = 0;
    std::int64_t pad_front = 0;
    std::int64_t pad_back = 0;

    std::int64_t extent() const { return (kernel - 1) * (dilation + 1) + 1; }
    bool operator==(const WindowAxis&) const = default;
};
using Window = std::vector<WindowAxis>;

/// One member of every axis, outermost first.
Dims along(const Window& window, std::int64_t WindowAxis::*member);

/// A convolution, deconvolution or inner product. The last has one window over its whole input.
struct WeightedShape {
    std::int64_t batch = 0;
    std::int64_t groups = 1;
    std::int64_t in_channels = 0;
    std::int64_t out_channels = 0;
    Window window;
    bool grouped = false;  // the weights have a group axis, which even `g1` asks for
    bool flat = false;     // the output has no spatial axes

    Dims src() const;
    Dims weights() const;
    Dims dst() const;
    bool is_depthwise() const { return groups > 1 && groups == in_channels && groups == out_channels; }
    /// The same layer with its channels rounded up to a multiple.
    WeightedShape padded(std::int64_t multiple) const;
};

struct MatmulShape {
    Dims src;
    Dims weights;
    Dims dst;
    bool src_transposed = false;
    bool weights_transposed = false;

    /// Where one matrix of weights serves the whole batch, their gradient is a single product of tall
    /// matrices.
    bool stacks_its_batch() const;
};

/// Both `bi` and `sum` run both ways; the first concatenates the two outputs.
enum class RnnDirection { uni, bi, reverse, sum };
constexpr auto spellings(RnnDirection) {
    return std::array{"uni", "bi", "reverse", "sum"};
}

struct RnnShape {
    std::int64_t layers = 1;
    std::int64_t steps = 1;
    std::int64_t batch = 0;
    std::int64_t input_size = 0;
    std::int64_t state_size = 0;  // of the state that comes in; the hidden size, unless there is one step
    std::int64_t hidden_size = 0;
    std::int64_t gates = 1;
    RnnDirection direction = RnnDirection::uni;

    std::int64_t directions() const {
        return direction == RnnDirection::bi || direction == RnnDirection::sum ? 2 : 1;
    }
    std::int64_t output_size() const { return direction == RnnDirection::bi ? 2 * hidden_size : hidden_size; }
};

struct BinaryShape {
    Dims left;
    Dims right;
    Dims dst;
};

struct PoolShape {
    std::int64_t batch = 0;
    std::int64_t channels = 0;
    Window window;
    static constexpr std::int64_t loop_channels = 8;

    Dims src() const;
    Dims dst() const;
};

/// A layer whose output has the shape of its input.
struct TensorShape {
    Dims dims;
    int axis = 1;                  // softmax
    float epsilon = 0;             // normalisations
    float alpha = 0;               // eltwise
    float beta = 0;                // eltwise
    Layout target = Layout::nchw;  // reorder
};

using Shape = std::variant<WeightedShape, MatmulShape, RnnShape, BinaryShape, PoolShape, TensorShape>;

}  // namespace backlash::inline cases
