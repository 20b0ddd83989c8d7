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
