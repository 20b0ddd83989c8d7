// Eltwise and softmax: one tensor in, one out, and no parameters.

#include "kernels/layers/activations.hpp"
#include "kernels/layers/layers.hpp"

namespace backlash::kernels {
namespace {

/// `saved` is what the backward pass reads of the forward one.
void build_passes(StepBuilder& builder, Arg saved, ValueRange range) {
    const Problem& problem = builder.problem();
    const auto& shape = builder.shape<TensorShape>();
    const Activations data(builder, shape.dims, shape.dims, range);
    const OpDesc op{.kind = problem.kind,
                    .algorithm = onednn_algorithm(problem.kind, problem.algorithm),
                    .axis = shape.axis,
                    .alpha = shape.alpha,
                    .beta = shape.beta};

    builder.begin(pass::fwd);
    const Descriptor forward = builder.select(describe(op, data.operands));
    builder.run(forward, {{Arg::src, data.src}}, {{Arg::dst, data.dst}});

    builder.begin(pass::bwd);
    builder.run(builder.select(describe(op.as(Propagation::backward_data), data.operands, &forward)),
                {{saved, saved == Arg::src ? data.src : data.dst}, {diff(Arg::dst), data.diff_dst}},
                {{diff(Arg::src), data.diff_src}});
}

}  // namespace

void build_eltwise(StepBuilder& builder) {
    const Algorithm function = builder.problem().algorithm;
    build_passes(
        builder, Arg::src,
        function == Algorithm::log || function == Algorithm::sqrt ? ValueRange{0.5, 2} : ValueRange{});
}

void build_softmax(StepBuilder& builder) {
    build_passes(builder, Arg::dst, {});
}

}  // namespace backlash::kernels
