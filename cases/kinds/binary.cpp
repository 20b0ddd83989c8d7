#include <fmt/core.h>

#include <algorithm>

#include "cases/kinds/kinds.hpp"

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
double gradient_products(Algorithm algorithm) {
    if (algorithm == Algorithm::add || algorithm == Algorithm::sub) return 0;
    return algorithm == Algorithm::mul ? 2 : 4;
}

/// benchdnn has no backward binary, so this is its costliest part: the larger of the sums, or else a copy.
Work backward_work(double flops, double bytes, const BinaryShape& shape, const std::string& tag) {
    const bool takes_left =
        shape.left != shape.dst &&
        (shape.right == shape.dst || element_count(shape.left) > element_count(shape.right));
    const Dims& reduced = takes_left ? shape.left : shape.right;
    const std::string arguments = fmt::format("--stag={0} --dtag={0} {1}", tag, to_text(shape.dst));
    if (reduced == shape.dst) return {flops, bytes, arguments, "reorder"};
    return {flops, bytes, fmt::format("--alg=sum {}:{}", arguments, to_text(reduced)), "reduction"};
}

}  // namespace

void describe_binary(CaseReader& reader, Case& layer) {
    using enum Algorithm;
    Problem& problem = layer.problem;
    Variant& variant = layer.variant;
    const BinaryShape shape = read_operands(reader);
    problem.shape = shape;
    problem.batch = shape.dst.front();
    problem.algorithm = reader.algorithm({add, sub, mul, div, max, min});
    if (variant.layout != Layout::nchw && variant.layout != Layout::nhwc) {
        reader.fail_at("layout", "binary needs a plain layout; use nchw or nhwc");
    }
    variant.expands_broadcast = reader.word("expand", {"no", "yes"}) == "yes";
    variant.sums_by_matmul = reader.word("sum", {"reduction", "matmul"}) == "matmul";

    const double outputs = element_count(shape.dst);
    const double bytes =
        problem.bytes_of(shape.left) + problem.bytes_of(shape.right) + problem.bytes_of(shape.dst);
    const double products = gradient_products(problem.algorithm);
    const std::string tag = benchdnn_tag(variant.layout);
    layer.tensor_bytes = 2 * bytes;
    layer.passes[pass::fwd] = {
        outputs, bytes,
        fmt::format("--alg={0} --stag={1}:{1} --dtag={1} {2}:{3}", name_of(problem.algorithm), tag,
                    to_text(shape.left), to_text(shape.right))};
    layer.passes[pass::bwd] = backward_work(
        (2 + products) * outputs, bytes + (1 + 2 * products) * problem.bytes_of(shape.dst), shape, tag);
}

void state_binary(Statement& statement) {
    const BinaryShape shape = read_operands(statement.reader);
    const std::string name = statement.reader.text("alg").value_or("add");
    const auto algorithm = binary_algorithm(name);
    if (!algorithm) statement.reader.lack("the binary operation " + name);
    statement.op.algorithm = algorithm.value_or("");
    statement.shape = shape;
    statement.flops = element_count(shape.dst);
    const std::vector<DataType> types = statement.types("sdt", 2);
    const std::vector<std::string> tags = statement.each("stag", 2, "abx:any");
    statement.add(Arg::src, shape.left, types[0], tags[0]);
    StatedTensor& right = statement.add(Arg::src_1, shape.right, types[1], tags[1]);
    if (algorithm == "binary_div") right.range = {1, 4, right.range.step};
    statement.add(Arg::dst, shape.dst, statement.types("ddt", 1).front(), statement.tag("dtag", "any"));
    statement.read_strides({Arg::src, Arg::src_1, Arg::dst});
    statement.read_in_place();
}

std::optional<Case> elementwise_baseline(const Case& layer) {
    const auto* shape = std::get_if<BinaryShape>(&layer.problem.shape);
    if (shape == nullptr || shape->left == shape->right) return std::nullopt;
    if (!layer.is_layer()) {
        Case wider = layer;
        wider.descriptor = fmt::format("{0}:{0}", to_text(shape->dst));
        return layer.options.contains("strides") ? std::nullopt : std::optional(wider.with({}));
    }
    return parse_case(fmt::format("binary:{0}:{0},alg={1},dt={2},layout={3}", to_text(shape->dst),
                                  name_of(layer.problem.algorithm), name_of(layer.problem.type),
                                  name_of(layer.variant.layout)));
}

}  // namespace backlash::inline cases
