#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "cases/kinds/kinds.hpp"

namespace backlash::inline cases {
namespace {

Dims product_shape(const CaseReader& reader, const Dims& src, const Dims& weights) {
    const std::size_t rank = src.size();
    if (rank < 2) reader.fail_at_shape(0, "a matrix needs two sizes, as in 128x256:256x512");
    if (weights.size() != rank) {
        reader.fail_at_shape(1,
                             fmt::format("this shape needs {} sizes like the first; write 1 for a batch axis "
                                         "that is shared",
                                         rank));
    }
    if (src[rank - 1] != weights[rank - 2]) {
        reader.fail_at_shape(
            1, fmt::format("the first matrix has {} columns but this one {} rows; write MxK:KxN",
                           src[rank - 1], weights[rank - 2]));
    }
    Dims dst = src;
    dst.back() = weights.back();
    for (std::size_t axis = 0; axis + 2 < rank; ++axis) {
        if (src[axis] != weights[axis] && src[axis] != 1 && weights[axis] != 1) {
            reader.fail_at_shape(
                1, fmt::format("the batch sizes {} and {} differ; make them equal, or one of them 1",
                               src[axis], weights[axis]));
        }
        dst[axis] = std::max(src[axis], weights[axis]);
    }
    return dst;
}

MatmulShape read_product(CaseReader& reader) {
    const std::vector<Dims> shapes = reader.read_shapes(2, 3, "128x256:256x512");
    MatmulShape shape{.src = shapes[0], .weights = shapes[1]};
    const Dims typed_dst = product_shape(reader, shape.src, shape.weights);
    if (shapes.size() == 3 && shapes[2] != typed_dst) {
        reader.fail_at_shape(
            2, fmt::format("the product is {}; write that or leave it out", to_text(typed_dst)));
    }
    const std::int64_t batch = reader.count("mb").value_or(typed_dst.front());
    if (shape.src.size() > 2 && shape.weights.front() == typed_dst.front() && typed_dst.front() > 1) {
        shape.weights.front() = batch;
    }
    if (shape.src.front() == typed_dst.front()) shape.src.front() = batch;
    shape.dst = product_shape(reader, shape.src, shape.weights);
    return shape;
}

struct Operand {
    Dims dims;
    bool transposed = false;

    Operand flipped() const {
        Operand other{dims, !transposed};
        std::swap(other.dims.back(), other.dims[dims.size() - 2]);
        return other;
    }

    Operand stacked() const { return {stacked_rows(dims)}; }

    std::string tag() const {
        std::string axes = std::string("abcdefghijkl").substr(0, dims.size());
        if (transposed) std::swap(axes.back(), axes[axes.size() - 2]);
        return axes;
    }
};

/// The product as the kernel computes it: a transposed result is the product of the transposes.
std::string benchdnn_arguments(const Operand& left, const Operand& right, bool transposed_result = false) {
    if (transposed_result) return benchdnn_arguments(right.flipped(), left.flipped());
    return fmt::format("--stag={} --wtag={} --dtag=abx {}:{}", left.tag(), right.tag(), to_text(left.dims),
                       to_text(right.dims));
}

void read_runtime_axes(Statement& statement, std::size_t rank) {
    const std::string option = "runtime_dims_masks";
    std::vector<int> masks;
    for (const std::string& mask : statement.each(option, 2, "0")) {
        const auto bits = to_integer(mask);
        if (!(bits >= 0)) {
            statement.reader.fail_at(option, option + " takes a mask for the source and one for the weights");
        }
        masks.push_back(static_cast<int>(*bits & ((1 << rank) - 1)));
    }
    auto& tensors = statement.primitive.tensors;
    const int columns = 1 << (rank - 1);
    const int rows = columns / 2;
    tensors.at(Arg::src).runtime_axes = masks[0];
    tensors.at(Arg::weights).runtime_axes = masks[1];
    tensors.at(Arg::dst).runtime_axes = (masks[0] & ~columns) | (masks[1] & ~rows);
}

void read_bias(Statement& statement, const StatedTensor& dst) {
    const auto type = statement.type("bia-dt");
    const auto mask = static_cast<int>(statement.reader.count("bia_mask", 0).value_or(2));
    if (!type) return;
    statement.add(Arg::bias, masked(dst.dims, mask), *type, dst.runtime_axes != 0 ? "abx" : "any")
        .runtime_axes = dst.runtime_axes & mask;
}

}  // namespace

void describe_matmul(CaseReader& reader, Case& layer) {
    MatmulShape shape = read_product(reader);
    layer.problem.batch = shape.dst.front();
    const std::string transpose = reader.word("transpose", {"none", "a", "b", "ab"});
    shape.src_transposed = contains(transpose, "a");
    shape.weights_transposed = contains(transpose, "b");
    layer.problem.shape = shape;

    const double flops = 2 * element_count(shape.dst) * static_cast<double>(shape.src.back());
    const double bytes = layer.problem.element_bytes() *
                         (element_count(shape.src) + element_count(shape.weights) + element_count(shape.dst));
    layer.tensor_bytes = 2 * bytes;
    const Operand src{shape.src, shape.src_transposed};
    const Operand weights{shape.weights, shape.weights_transposed};
    const Operand diff_dst{shape.dst};
    const bool stacks = shape.stacks_its_batch();
    layer.passes = {
        {pass::fwd, {flops, bytes, benchdnn_arguments(src, weights)}},
        {pass::bwd_data, {flops, bytes, benchdnn_arguments(diff_dst, weights.flipped(), src.transposed)}},
        {pass::bwd_weights,
         {flops, bytes,
          benchdnn_arguments((stacks ? src.stacked() : src).flipped(), stacks ? diff_dst.stacked() : diff_dst,
                             weights.transposed)}}};

    for (const std::string& pass : layer.passes.names()) {
        layer.variant.passes[pass].via =
            reader.choice<Layout>(pass + ".via", {}, {Layout::any, Layout::nchw});
    }
}

void state_matmul(Statement& statement) {
    const MatmulShape shape = read_product(statement.reader);
    const std::vector<DataType> types = statement.types("dt", 3);
    statement.shape = shape;
    statement.flops = 2 * element_count(shape.dst) * static_cast<double>(shape.src.back());
    statement.add(Arg::src, shape.src, types[0], statement.tag("stag", "any"));
    statement.add(Arg::weights, shape.weights, types[1], statement.tag("wtag", "any"));
    const StatedTensor& dst = statement.add(Arg::dst, shape.dst, types[2], statement.tag("dtag", "any"));
    statement.read_strides({Arg::src, Arg::weights, Arg::dst});
    read_runtime_axes(statement, shape.dst.size());
    read_bias(statement, dst);
}

}  // namespace backlash::inline cases
