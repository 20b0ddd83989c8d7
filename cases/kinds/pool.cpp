#include <fmt/core.h>

#include "cases/kinds/kinds.hpp"
#include "cases/kinds/window.hpp"

namespace backlash::inline cases {
namespace {

bool suits_loop(const PoolShape& shape) {
    const auto is_tiled = [](const WindowAxis& axis) {
        return axis.stride == axis.kernel && axis.dilation == 0 && axis.pad_front == 0 && axis.pad_back <= 0;
    };
    return shape.window.size() == 2 && shape.channels >= PoolShape::loop_channels &&
           is_tiled(shape.window[0]) && is_tiled(shape.window[1]);
}

PoolShape read_pooling(CaseReader& reader) {
    reader.read_keys(with_window_keys({"mb", "ic"}));
    PoolShape shape{reader.batch(), reader.size("ic"), read_window(reader, false)};
    for (const WindowAxis& axis : shape.window) {
        if (axis.pad_front < axis.extent() && axis.pad_back < axis.extent()) continue;
        reader.fail_degenerate(
            "ph", "a window would lie wholly in the padding; keep the padding below the kernel size");
    }
    return shape;
}

Algorithm read_pooling_algorithm(CaseReader& reader) {
    return reader.algorithm({Algorithm::max, Algorithm::avg_np, Algorithm::avg_p},
                            {{"avg", "avg_np"},
                             {"pooling_max", "max"},
                             {"pooling_avg_exclude_padding", "avg_np"},
                             {"pooling_avg_include_padding", "avg_p"}});
}

double flops_of(const PoolShape& shape) {
    return element_count({shape.batch, shape.channels}) * taps_on_data(shape.window, false);
}

}  // namespace

void describe_pool(CaseReader& reader, Case& layer) {
    Problem& problem = layer.problem;
    Variant& variant = layer.variant;
    const PoolShape shape = read_pooling(reader);
    variant.pools_by_loop = reader.word("loop", {"no", "yes"}) == "yes";
    problem.shape = shape;
    problem.batch = shape.batch;
    problem.algorithm = read_pooling_algorithm(reader);
    variant.via = reader.layout("via");
    if (variant.pools_by_loop &&
        (!suits_loop(shape) || problem.algorithm != Algorithm::max || problem.type != DataType::f32 ||
         variant.layout != Layout::nhwc || variant.working_layout() != Layout::nhwc)) {
        reader.fail_at("loop",
                       "the loop is for 2D max pooling in f32 and nhwc, with 8 channels or more, the stride "
                       "equal to the kernel and no padding; leave it out");
    }

    const double flops = flops_of(shape);
    const double bytes = problem.bytes_of(shape.src()) + problem.bytes_of(shape.dst());
    // Spelled out, because benchdnn 2.x works out another output size where the padding is not given.
    const auto arguments = [&](const char* direction) {
        return fmt::format("--dir={} --alg={} --tag={} mb{}ic{}{}", direction, name_of(problem.algorithm),
                           benchdnn_tag(variant.working_layout()), shape.batch, shape.channels,
                           window_keys(shape.window));
    };
    layer.tensor_bytes = 2 * bytes;
    // Backward clears the input's gradient and then adds to it.
    const double cleared = problem.bytes_of(shape.src());
    const double unread = cleared * (1 - share_read(shape.window));
    layer.passes = {{pass::fwd, {flops, bytes - unread, arguments("FWD_D")}},
                    {pass::bwd, {flops, bytes + cleared, arguments("BWD_D")}}};
}

void state_pool(Statement& statement) {
    const PoolShape shape = read_pooling(statement.reader);
    const std::vector<DataType> types = statement.types("dt", 2);
    statement.shape = shape;
    statement.flops = flops_of(shape);
    statement.op.window = shape.window;
    statement.op.algorithm = onednn_algorithm(LayerKind::pool, read_pooling_algorithm(statement.reader));
    statement.add(Arg::src, shape.src(), types[0], statement.tag("tag", "abx"));
    statement.add(Arg::dst, shape.dst(), types[1], "any");
    for (const Arg tensor : {Arg::src, Arg::dst}) statement.add_gradient(tensor, "any");
}

}  // namespace backlash::inline cases
