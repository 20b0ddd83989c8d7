// Sum and concat. A gradient only flows through them, so they are primitives and no layers.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "cases/kinds/kinds.hpp"

namespace backlash::inline cases {
namespace {

void state_sources(Statement& statement, const std::vector<Dims>& sources, const Dims& dst) {
    const std::vector<DataType> types = statement.types("sdt", sources.size());
    const std::vector<std::string> tags = statement.each("stag", sources.size(), "abx");
    for (std::size_t i = 0; i < sources.size(); ++i) statement.add(nth_src(i), sources[i], types[i], tags[i]);
    // Without a tag, benchdnn leaves the type to oneDNN too, which takes that of the first source.
    const std::string tag = statement.tag("dtag", "undef");
    const DataType type = statement.types("ddt", 1).front();
    statement.add(Arg::dst, dst, tag == "undef" ? types.front() : type, tag == "undef" ? "any" : tag);
    statement.shape = TensorShape{dst};
}

}  // namespace

void state_sum(Statement& statement) {
    CaseReader& reader = statement.reader;
    Dims dims = reader.read_shapes(1, 1, "8x64x56x56").front();
    const std::size_t count = split(reader.text("sdt").value_or("f32:f32"), ':').size();
    state_sources(statement, std::vector(count, dims), dims);
    for (const std::string& scale : statement.each("scales", count, "1")) {
        const auto value = to_number(scale);
        if (!value) reader.fail_at("scales", "scales takes numbers, as in 0.25:2");
        statement.op.scales.push_back(static_cast<float>(*value));
    }
    statement.flops = static_cast<double>(count) * element_count(dims);
    statement.read_in_place();
}

void state_concat(Statement& statement) {
    constexpr std::size_t most_sources = 500;
    CaseReader& reader = statement.reader;
    const std::vector<Dims> sources = reader.read_shapes(1, most_sources, "8x64x56x56:8x32x56x56");
    const auto axis = static_cast<std::size_t>(reader.count("axis", 0).value_or(1));
    Dims dst = sources.front();
    if (axis >= dst.size()) {
        reader.fail_degenerate("axis",
                               fmt::format("the last axis is {}; use that or a lower one", dst.size() - 1));
    }
    for (std::size_t i = 1; i < sources.size(); ++i) {
        const int others = ~(1 << axis);
        if (masked(sources[i], others) != masked(dst, others)) {
            reader.fail_at_shape(
                i, fmt::format("this shape differs from the first on another axis than {}", axis));
        }
        dst[axis] += sources[i][axis];
    }
    statement.op.axis = static_cast<int>(axis);
    state_sources(statement, sources, dst);
}

}  // namespace backlash::inline cases
