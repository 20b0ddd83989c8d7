
#include "kernels/layers/activations.hpp"
#include "kernels/layers/layers.hpp"

namespace backlash::kernels {

void build_pool(StepBuilder& builder) {
    const auto& shape = builder.shape<PoolShape>();
    if (builder.variant().pools_by_loop) return build_pool_loop(builder);
    const Activations data(builder, shape.src(), shape.dst());
    const OpDesc op{.kind = LayerKind::pool,
                    .algorithm = onednn_algorithm(LayerKind::pool, builder.problem().algorithm),
                    .window = shape.window};

    builder.begin(pass::fwd);
    const Descriptor forward = builder.select(describe(op, data.operands));
    Bindings writes{{Arg::dst, data.dst}};
    Bindings backward_reads{{diff(Arg::dst), data.diff_dst}};
    if (const MemoryDesc maxima = forward.argument(Arg::workspace); maxima.bytes() > 0) {
        backward_reads.push_back(writes.emplace_back(Arg::workspace, builder.scratch("workspace", maxima)));
    }
    builder.run(forward, {{Arg::src, data.src}}, writes);

    builder.begin(pass::bwd);
    builder.run(builder.select(describe(op.as(Propagation::backward_data), data.operands, &forward)),
                backward_reads, {{diff(Arg::src), data.diff_src}});
}

}  // namespace backlash::kernels
