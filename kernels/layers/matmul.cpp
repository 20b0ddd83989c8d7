// oneDNN has no backward matmul, so each gradient is a product with a transposed view, as in frameworks.

#include <cmath>

#include "kernels/layers/broadcast.hpp"
#include "kernels/layers/layers.hpp"

namespace backlash::kernels {
namespace {

MemoryDesc matrices(const Dims& dims, DataType type, bool transposed) {
    std::vector<std::size_t> order = axis_order(dims.size(), Layout::nchw);
    if (transposed) std::swap(order.back(), order[order.size() - 2]);
    return with_axis_order(dims, type, order);
}

/// A batch of matrices, in row-major order or transposed.
struct Matrices {
    Tensor tensor;
    bool transposed = false;

    Matrices flipped() const {
        Dims dims = tensor.dims();
        std::swap(dims.back(), dims[dims.size() - 2]);
        return {tensor.viewed_as(matrices(dims, tensor.type(), !transposed)), !transposed};
    }

    /// All the matrices as one tall one.
    Matrices stacked() const {
        return {tensor.viewed_as(matrices(stacked_rows(tensor.dims()), tensor.type(), false))};
    }
};

void multiply(StepBuilder& builder, const char* pass, const Matrices& left, const Matrices& right,
              const Matrices& out) {
    // oneDNN writes row-major results fast, and the transpose of a product is the product of the transposes.
    const Tensor first = out.transposed ? right.flipped().tensor : left.tensor;
    const Tensor second = out.transposed ? left.flipped().tensor : right.tensor;
    const Tensor target = out.transposed ? out.flipped().tensor : out.tensor;

    const auto via = builder.variant().passes.at(pass).via;
    const auto wanted = [&](const Tensor& operand) {
        return via ? laid_out(operand.dims(), operand.type(), *via) : operand.desc();
    };
    Dims dims = target.dims();
    for (std::size_t axis = 0; axis + 2 < dims.size(); ++axis) {
        dims[axis] = std::max(first.dims()[axis], second.dims()[axis]);
    }
    const bool is_shared = dims != target.dims();
    const Tensor product =
        is_shared ? builder.scratch(target.name, matrices(dims, target.type(), false)) : target;

    builder.run(builder.select(describe(
                    {LayerKind::matmul},
                    {{Arg::src, wanted(first)}, {Arg::weights, wanted(second)}, {Arg::dst, product.desc()}})),
                {{Arg::src, first}, {Arg::weights, second}}, {{Arg::dst, product}});
    if (is_shared) sum_by_matmul(builder, product, target, Layout::nchw);
}

}  // namespace

void build_matmul(StepBuilder& builder) {
    const auto& shape = builder.shape<MatmulShape>();
    const DataType type = builder.problem().type;
    const auto gradient_of = [&](const char* name, const Matrices& operand) {
        return Matrices{builder.result(name, operand.tensor.desc()), operand.transposed};
    };

    builder.begin(pass::fwd);
    const float spread = 1 / std::sqrt(static_cast<float>(shape.src.back()));
    const Matrices src{builder.input("src", matrices(shape.src, type, shape.src_transposed)),
                       shape.src_transposed};
    const Matrices weights{
        builder.input("weights", matrices(shape.weights, type, shape.weights_transposed), {-spread, spread}),
        shape.weights_transposed};
    const Matrices dst{builder.result("dst", matrices(shape.dst, type, false))};
    multiply(builder, pass::fwd, src, weights, dst);

    builder.begin(pass::bwd_data);
    const Matrices diff_dst{builder.input("diff_dst", dst.tensor.desc())};
    multiply(builder, pass::bwd_data, diff_dst, weights.flipped(), gradient_of("diff_src", src));

    builder.begin(pass::bwd_weights);
    const bool stacks = shape.stacks_its_batch();
    multiply(builder, pass::bwd_weights, (stacks ? src.stacked() : src).flipped(),
             stacks ? diff_dst.stacked() : diff_dst, gradient_of("diff_weights", weights));
}

}  // namespace backlash::kernels
