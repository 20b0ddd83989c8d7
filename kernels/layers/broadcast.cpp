#include "kernels/layers/broadcast.hpp"

#include <algorithm>

namespace backlash::kernels {
namespace {

/// Axes that are neighbours in memory, and are all broadcast or all not.
struct Run {
    std::int64_t size = 1;
    bool broadcast = false;
};

/// Outermost first, and never empty.
std::vector<Run> runs_of(const Dims& small, const Dims& full, Layout layout) {
    std::vector<Run> runs;
    for (const std::size_t axis : axis_order(full.size(), layout)) {
        if (full[axis] == 1) continue;
        const bool broadcast = small[axis] == 1;
        if (runs.empty() || runs.back().broadcast != broadcast) runs.push_back({1, broadcast});
        runs.back().size *= full[axis];
    }
    if (runs.empty()) runs.emplace_back();
    return runs;
}

template <class Element>
void expand_rows(const Tensor& small, const Tensor& full, const std::vector<Run>& runs) {
    const auto* const from = static_cast<const Element*>(small.memory.data());
    auto* const to = static_cast<Element*>(full.memory.data());
    const Run row = runs.back();
    std::int64_t rows = 1;
    for (std::size_t i = 0; i + 1 < runs.size(); ++i) rows *= runs[i].size;
#pragma omp parallel for
    for (std::int64_t index = 0; index < rows; ++index) {
        std::int64_t offset = 0;
        std::int64_t stride = row.broadcast ? 1 : row.size;
        std::int64_t rest = index;
        for (auto run = runs.rbegin() + 1; run != runs.rend(); ++run) {
            if (!run->broadcast) {
                offset += rest % run->size * stride;
                stride *= run->size;
            }
            rest /= run->size;
        }
        if (row.broadcast) {
            std::fill_n(to + index * row.size, row.size, from[offset]);
        } else {
            std::copy_n(from + offset, row.size, to + index * row.size);
        }
    }
}

}  // namespace

Tensor expand(StepBuilder& builder, const Tensor& small, const Dims& full, Layout layout) {
    Tensor expanded = builder.scratch(small.name, laid_out(full, small.type(), layout));
    const auto copy_rows = small.type() == DataType::f32 ? expand_rows<float> : expand_rows<std::uint16_t>;
    builder.add_reorder(small.name + " expanded", [=, runs = runs_of(small.dims(), full, layout)] {
        copy_rows(small, expanded, runs);
    });
    return expanded;
}

void sum_by_reduction(StepBuilder& builder, const Tensor& full, const Tensor& small) {
    builder.run(describe_sum_over_axes(full.desc(), small.desc()), {{Arg::src, full}}, {{Arg::dst, small}});
}

void sum_by_matmul(StepBuilder& builder, const Tensor& full, const Tensor& small, Layout layout) {
    const auto plain = [&](const Dims& dims) { return laid_out(dims, full.type(), Layout::nchw); };
    const auto small_count = static_cast<std::int64_t>(element_count(small.dims()));
    Tensor rest = full;
    std::int64_t outer = 1;
    auto inner = static_cast<std::int64_t>(element_count(full.dims()));
    for (const Run& run : runs_of(small.dims(), full.dims(), layout)) {
        inner /= run.size;
        if (!run.broadcast) {
            outer *= run.size;
            continue;
        }
        // Sums along the innermost axis are one tall product, and not a batch of tiny ones.
        const bool is_tall = inner == 1;
        const Tensor ones =
            builder.constant("ones", plain(is_tall ? Dims{run.size, 1} : Dims{1, 1, run.size}), 1);
        const Tensor terms =
            rest.viewed_as(plain(is_tall ? Dims{outer, run.size} : Dims{outer, run.size, inner}));
        const MemoryDesc sums = plain(is_tall ? Dims{outer, 1} : Dims{outer, 1, inner});
        rest = outer * inner == small_count ? small.viewed_as(sums) : builder.scratch(small.name, sums);
        const Tensor& left = is_tall ? terms : ones;
        const Tensor& right = is_tall ? ones : terms;
        builder.run(describe({LayerKind::matmul},
                             {{Arg::src, left.desc()}, {Arg::weights, right.desc()}, {Arg::dst, sums}}),
                    {{Arg::src, left}, {Arg::weights, right}}, {{Arg::dst, rest}});
    }
}

}  // namespace backlash::kernels
