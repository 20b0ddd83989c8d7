#include <fmt/core.h>

#include <algorithm>

#include "cases/kinds/kinds.hpp"
#include "cases/kinds/layouts.hpp"

namespace backlash::inline cases {
namespace {

BinaryShape read_operands(CaseReader& reader) {
    std::vector<Dims> shapes = reader.read_shapes(2, 2, "64x128x256:1x128x256");
    // As in benchdnn, and unlike NumPy, a shorter shape gets its ones at the end.
    const std::size_t rank = std::max(shapes[0].size(), shapes[1].size());
    for (Dims& dims : shapes) dims.resize(rank, 1);
    BinaryShape shape{.left = shapes[0], .right = shapes[1]};
    for (std::size_t axis = 0; axis < rank; ++axis) {
        const std::int64_t left = shape.left[axis];
        const std::int64_t right = shape.right[axis];
        if (left != right && left != 1 && right != 1) {
            reader.fail_at_shape(
                1, fmt::format("the sizes {} and {} on axis {} do not broadcast; make them equal, or "
                               "one of them 1",
                               left, right, axis));
        }
        shape.dst.push_back(std::max(left, right));
    }
    if (const auto batch = reader.count("mb")) {
        const std::int64_t typed = shape.dst.front();
        for (Dims* dims : {&shape.left, &shape.right, &shape.dst}) {
            if (dims->front() == typed) dims->front() = *batch;
        }
    }
    return shape;
}

/// How often the full-size gradient is read and written, beyond summing it, before each operand has its own.
double gradient_products(const std::string& algorithm) {
    if (algorithm == "add" || algorithm == "sub") return 0;
    return algorithm == "mul" ? 2 : 4;
}

/// benchdnn has no backward binary, so this is its costliest part: the larger of the sums, or else a copy.
std::string benchdnn_backward(const BinaryShape& shape, const std::string& tag) {
    const bool takes_left =
        shape.left != shape.dst &&
        (shape.right == shape.dst || element_count(shape.left) > element_count(shape.right));
    const Dims& reduced = takes_left ? shape.left : shape.right;
    if (reduced == shape.dst) {
        return fmt::format("--reorder --stag={0} --dtag={0} {1}", tag, to_text(shape.dst));
    }
    return fmt::format("--reduction --alg=sum --stag={0} --dtag={0} {1}:{2}", tag, to_text(shape.dst),
                       to_text(reduced));
}

}  // namespace

void describe_binary(CaseReader& reader, Case& layer) {
    const BinaryShape shape = read_operands(reader);
    layer.shape = shape;
    layer.batch = shape.dst.front();
    layer.algorithm = reader.choice("alg", {"add", "sub", "mul", "div", "max", "min"});
    settle_layout(layer, Layout::nchw);
    if (layer.layout != Layout::nchw && layer.layout != Layout::nhwc) {
        reader.fail_at("layout", "binary needs a plain layout; use nchw or nhwc");
    }
    reader.choice("expand", {"no", "yes"});
    reader.choice("sum", {"reduction", "matmul"});

    const double outputs = element_count(shape.dst);
    const double bytes =
        layer.element_bytes() * (element_count(shape.left) + element_count(shape.right) + outputs);
    const double products = gradient_products(layer.algorithm);
    const std::string tag = benchdnn_tag(layer.layout);
    layer.tensor_bytes = 2 * bytes;
    layer.passes[pass::fwd] = {outputs, bytes,
                               fmt::format("--binary --alg={0} --stag={1}:{1} --dtag={1} {2}:{3}",
                                           layer.algorithm, tag, to_text(shape.left), to_text(shape.right))};
    layer.passes[pass::bwd] = {(2 + products) * outputs,
                               bytes + (1 + 2 * products) * layer.element_bytes() * outputs,
                               benchdnn_backward(shape, tag)};

    if (shape.left == shape.right) return;
    layer.twin = fmt::format("binary:{0}:{0},alg={1},dt={2},layout={3}", to_text(shape.dst), layer.algorithm,
                             name_of(layer.type), name_of(layer.layout));
    layer.rewrites = {
        {{{"expand", "yes"}}, fmt::format("expand the broadcast inputs to {} first", to_text(shape.dst)), {}},
        {{{"sum", "matmul"}}, "sum the gradients by a matmul with a vector of ones", {pass::bwd}}};
}

}  // namespace backlash::inline cases
