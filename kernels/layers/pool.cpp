#include <map>

#include "kernels/layers/activations.hpp"
#include "kernels/layers/layers.hpp"

namespace backlash::kernels {
namespace {

// In 2.x, only the second version of pooling takes a dilation.
#if DNNL_VERSION_MAJOR >= 3
using PoolForward = dnnl::pooling_forward;
using PoolBackward = dnnl::pooling_backward;
#else
using PoolForward = dnnl::pooling_v2_forward;
using PoolBackward = dnnl::pooling_v2_backward;
#endif

}  // namespace

void build_pool(StepBuilder& builder) {
    static const std::map<Algorithm, dnnl::algorithm> algorithms{
        {Algorithm::max, dnnl::algorithm::pooling_max},
        {Algorithm::avg_np, dnnl::algorithm::pooling_avg_exclude_padding},
        {Algorithm::avg_p, dnnl::algorithm::pooling_avg_include_padding}};
    const auto& shape = builder.shape<PoolShape>();
    if (builder.variant().pools_by_loop) return build_pool_loop(builder);
    const Activations data(builder, shape.src(), shape.dst());
    const auto with_problem = [&](const auto& describe_with) {
        const Window& window = shape.window;
        return builder.select(describe_with(
            algorithms.at(builder.problem().algorithm), data.in, data.out, along(window, &WindowAxis::stride),
            along(window, &WindowAxis::kernel), along(window, &WindowAxis::dilation),
            along(window, &WindowAxis::pad_front), along(window, &WindowAxis::pad_back)));
    };

    builder.begin(pass::fwd);
    const Descriptor forward =
        with_problem([](const auto&... problem) { return describe<PoolForward>(training, problem...); });
    Bindings writes{{DNNL_ARG_DST, data.dst}};
    Bindings backward_reads{{DNNL_ARG_DIFF_DST, data.diff_dst}};
    if (const MemoryDesc maxima = forward.pd.workspace_desc(); maxima.get_size() > 0) {
        backward_reads.push_back(
            writes.emplace_back(DNNL_ARG_WORKSPACE, builder.scratch("workspace", maxima)));
    }
    builder.run(forward, {{DNNL_ARG_SRC, data.src}}, writes);

    builder.begin(pass::bwd);
    builder.run(with_problem([&](const auto&... problem) {
                    return describe_backward<PoolBackward, PoolForward>(forward, problem...);
                }),
                backward_reads, {{DNNL_ARG_DIFF_SRC, data.diff_src}});
}

}  // namespace backlash::kernels
