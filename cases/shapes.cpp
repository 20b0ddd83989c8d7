#include "cases/shapes.hpp"

#include <fmt/format.h>

namespace backlash::inline cases {

double element_count(const Dims& dims) {
    double count = 1;
    for (const std::int64_t size : dims) count *= static_cast<double>(size);
    return count;
}

std::string to_text(const Dims& dims) {
    return fmt::to_string(fmt::join(dims, "x"));
}

Dims concatenated(Dims front, const Dims& back) {
    for (const std::int64_t size : back) front.push_back(size);
    return front;
}

Dims stacked_rows(const Dims& matrices) {
    Dims tall(matrices.size(), 1);
    for (std::size_t axis = 0; axis + 1 < matrices.size(); ++axis) tall[tall.size() - 2] *= matrices[axis];
    tall.back() = matrices.back();
    return tall;
}

Dims masked(Dims dims, int mask) {
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        if ((mask >> axis & 1) == 0) dims[axis] = 1;
    }
    return dims;
}

Dims dense_strides(const Dims& dims, const std::vector<std::size_t>& order) {
    Dims strides(dims.size());
    std::int64_t stride = 1;
    for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
        strides[*axis] = stride;
        const bool is_open = stride == known_at_run_time || dims[*axis] == known_at_run_time;
        stride = is_open ? known_at_run_time : stride * dims[*axis];
    }
    return strides;
}

double bytes_in(DataType type) {
    constexpr std::array bits{32, 16, 16, 64, 8, 8, 4, 8, 32, 8, 8, 4, 4};
    return bits.at(static_cast<std::size_t>(type)) / 8.0;
}

double tolerance_for(DataType type) {
    constexpr std::array tolerances{1e-4, 2e-2, 4e-3, 1e-4, 0.25, 0.125, 0.5,
                                    1e-4, 1e-3, 2e-2, 2e-2, 0.1,  0.1};
    return tolerances.at(static_cast<std::size_t>(type));
}

std::string benchdnn_tag(Layout layout) {
    constexpr std::array tags{"any", "abx", "axb", "aBx8b", "aBx16b"};
    return tags.at(static_cast<std::size_t>(layout));
}

bool MatmulShape::stacks_its_batch() const {
    // A shape that is too large to stack is refused later, with its position.
    return !src_transposed && element_count(Dims(weights.begin(), weights.end() - 2)) == 1 &&
           element_count(src) < 0x1p62;
}

Dims along(const Window& window, std::int64_t WindowAxis::*member) {
    Dims values;
    for (const WindowAxis& axis : window) values.push_back(axis.*member);
    return values;
}

Dims WeightedShape::src() const {
    return concatenated({batch, in_channels}, along(window, &WindowAxis::input));
}

Dims WeightedShape::weights() const {
    const Dims channels =
        grouped ? Dims{groups, out_channels / groups, in_channels / groups} : Dims{out_channels, in_channels};
    return concatenated(channels, along(window, &WindowAxis::kernel));
}

Dims WeightedShape::dst() const {
    return concatenated({batch, out_channels}, flat ? Dims{} : along(window, &WindowAxis::output));
}

WeightedShape WeightedShape::padded(std::int64_t multiple) const {
    const auto round_up = [&](std::int64_t count) { return (count + multiple - 1) / multiple * multiple; };
    WeightedShape wider = *this;
    wider.in_channels = round_up(in_channels);
    wider.out_channels = round_up(out_channels);
    if (is_depthwise()) wider.groups = wider.in_channels;
    return wider;
}

Dims PoolShape::src() const {
    return concatenated({batch, channels}, along(window, &WindowAxis::input));
}

Dims PoolShape::dst() const {
    return concatenated({batch, channels}, along(window, &WindowAxis::output));
}

}  // namespace backlash::inline cases
