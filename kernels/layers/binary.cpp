// oneDNN has no backward binary, so the gradients are composed, as frameworks compose them.

#include "kernels/layers/broadcast.hpp"
#include "kernels/layers/layers.hpp"

namespace backlash::kernels {
namespace {

Descriptor describe_binary(const std::string& operation, const Tensor& left, const Tensor& right,
                           const Tensor& out) {
    return describe({.kind = LayerKind::binary, .algorithm = "binary_" + operation},
                    {{Arg::src, left.desc()}, {Arg::src_1, right.desc()}, {Arg::dst, out.desc()}});
}

void run_binary(StepBuilder& builder, const Descriptor& descriptor, const Tensor& left, const Tensor& right,
                const Tensor& out) {
    builder.run(descriptor, {{Arg::src, left}, {Arg::src_1, right}}, {{Arg::dst, out}});
}

class BinaryBackward {
public:
    BinaryBackward(StepBuilder& builder, Tensor diff_dst)
        : builder_(builder), diff_dst_(std::move(diff_dst)) {}

    /// Sums `diff_dst` as it is into the gradient.
    void pass_on(const Tensor& gradient) { sum(diff_dst_, gradient); }

    /// Sums `operation(full, other)` into the gradient, and gives that full-size term.
    Tensor combine(const std::string& operation, const Tensor& full, const Tensor& other,
                   const Tensor& gradient) {
        const bool is_full_size = gradient.dims() == diff_dst_.dims();
        Tensor term = is_full_size ? gradient : builder_.scratch(gradient.name, diff_dst_.desc());
        run_binary(builder_, describe_binary(operation, full, other, term), full, other, term);
        if (!is_full_size) sum(term, gradient);
        return term;
    }

    /// Passes on `diff_dst` where `comparison(left, right)` holds.
    void pass_on_where(const std::string& comparison, const Tensor& left, const Tensor& right,
                       const Tensor& gradient) {
        const Tensor mask = builder_.scratch("mask", diff_dst_.desc());
        run_binary(builder_, describe_binary(comparison, left, right, mask), left, right, mask);
        combine("mul", diff_dst_, mask, gradient);
    }

    void negate(const Tensor& gradient) {
        builder_.run(describe({.kind = LayerKind::eltwise,
                               .propagation = Propagation::inference,
                               .algorithm = "eltwise_linear",
                               .alpha = -1},
                              {{Arg::src, gradient.desc()}, {Arg::dst, gradient.desc()}}),
                     {{Arg::src, gradient}}, {{Arg::dst, gradient}});
    }

private:
    void sum(const Tensor& full, const Tensor& gradient) {
        if (gradient.dims() == full.dims()) {
            builder_.copy(full, gradient, Role::kernel);
        } else if (builder_.variant().sums_by_matmul) {
            sum_by_matmul(builder_, full, gradient, builder_.variant().layout);
        } else {
            sum_by_reduction(builder_, full, gradient);
        }
    }

    StepBuilder& builder_;
    Tensor diff_dst_;
};

}  // namespace

void build_binary(StepBuilder& builder) {
    const auto& shape = builder.shape<BinaryShape>();
    const Algorithm operation = builder.problem().algorithm;
    const Layout layout = builder.variant().layout;
    const auto desc = [&](const Dims& dims) { return laid_out(dims, builder.problem().type, layout); };
    const auto operand = [&](const char* name, const Dims& dims, ValueRange range) {
        const Tensor kept = builder.input(name, desc(dims), range);
        const bool expands = builder.variant().expands_broadcast && dims != shape.dst;
        return expands ? expand(builder, kept, shape.dst, layout) : kept;
    };

    builder.begin(pass::fwd);
    const Tensor left = operand("left", shape.left, {});
    const Tensor right =
        operand("right", shape.right, operation == Algorithm::div ? ValueRange{0.5, 2} : ValueRange{});
    const Tensor dst = builder.result("dst", desc(shape.dst));
    run_binary(builder, builder.select(describe_binary(name_of(operation), left, right, dst)), left, right,
               dst);

    builder.begin(pass::bwd);
    const Tensor diff_dst = builder.input("diff_dst", dst.desc());
    const Tensor diff_left = builder.result("diff_left", desc(shape.left));
    const Tensor diff_right = builder.result("diff_right", desc(shape.right));
    BinaryBackward backward(builder, diff_dst);
    if (operation == Algorithm::mul) {
        backward.combine("mul", diff_dst, right, diff_left);
        backward.combine("mul", diff_dst, left, diff_right);
    } else if (operation == Algorithm::div) {
        const Tensor quotient = backward.combine("div", diff_dst, right, diff_left);
        backward.combine("mul", quotient, dst, diff_right);
    } else if (operation == Algorithm::max || operation == Algorithm::min) {
        const bool is_max = operation == Algorithm::max;
        backward.pass_on_where(is_max ? "ge" : "le", left, right, diff_left);
        backward.pass_on_where(is_max ? "lt" : "gt", left, right, diff_right);
    } else {
        backward.pass_on(diff_left);
        backward.pass_on(diff_right);
    }
    if (operation == Algorithm::sub || operation == Algorithm::div) backward.negate(diff_right);
}

}  // namespace backlash::kernels
