// Max pooling over windows that do not overlap, in nhwc. oneDNN's kernel keeps the place of every maximum,
// and on AVX2 that takes a third of LeNet's step. This one finds the place again by comparing.

#include "kernels/layers/activations.hpp"
#include "kernels/layers/layers.hpp"
#include "probes/machine/vector_loops.hpp"

namespace backlash::kernels {
namespace {

using Channels = float __attribute__((vector_size(PoolShape::loop_channels * sizeof(float)), aligned(4)));

/// Calls `visit` with the offset of some channels of each output in one image, and of its window in the
/// input.
template <class Visitor>
[[gnu::always_inline]] inline void for_each_window(const PoolShape& shape, std::int64_t image,
                                                   const Visitor& visit) {
    const WindowAxis rows = shape.window[0];
    const WindowAxis columns = shape.window[1];
    const std::int64_t channels = shape.channels;
    for (std::int64_t row = 0; row < rows.output; ++row) {
        for (std::int64_t column = 0; column < columns.output; ++column) {
            const std::int64_t output = (image * rows.output + row) * columns.output + column;
            const std::int64_t corner =
                (image * rows.input + row * rows.stride) * columns.input + column * columns.stride;
            for (std::int64_t next = 0; next < channels; next += PoolShape::loop_channels) {
                // The last vector overlaps the one before it, which does no harm.
                const std::int64_t first = std::min(next, channels - PoolShape::loop_channels);
                visit(output * channels + first, corner * channels + first);
            }
        }
    }
}

std::vector<std::int64_t> tap_offsets(const PoolShape& shape) {
    std::vector<std::int64_t> offsets;
    for (std::int64_t row = 0; row < shape.window[0].kernel; ++row) {
        for (std::int64_t column = 0; column < shape.window[1].kernel; ++column) {
            offsets.push_back((row * shape.window[1].input + column) * shape.channels);
        }
    }
    return offsets;
}

struct PoolLoop {
    PoolShape shape;
    std::vector<std::int64_t> taps;
    float* src;
    float* dst;
    float* diff_dst;
    float* diff_src;
};

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through the result
[[gnu::always_inline]] inline Channels& channels_at(float* values, std::int64_t offset) {
    return *reinterpret_cast<Channels*>(values + offset);
}

BACKLASH_WIDEST_VECTORS void pool_image(const PoolLoop& loop, std::int64_t image) {
    for_each_window(loop.shape, image, [&](std::int64_t output, std::int64_t corner) {
        Channels largest = channels_at(loop.src, corner);
        for (const std::int64_t tap : loop.taps) {
            const Channels value = channels_at(loop.src, corner + tap);
            largest = value > largest ? value : largest;
        }
        channels_at(loop.dst, output) = largest;
    });
}

BACKLASH_WIDEST_VECTORS void unpool_image(const PoolLoop& loop, std::int64_t image) {
    for_each_window(loop.shape, image, [&](std::int64_t output, std::int64_t corner) {
        const Channels largest = channels_at(loop.dst, output);
        Channels unclaimed = channels_at(loop.diff_dst, output);
        for (const std::int64_t tap : loop.taps) {
            const auto is_largest = channels_at(loop.src, corner + tap) == largest;
            channels_at(loop.diff_src, corner + tap) = is_largest ? unclaimed : Channels{};
            unclaimed = is_largest ? Channels{} : unclaimed;
        }
    });
}

}  // namespace

void build_pool_loop(StepBuilder& builder) {
    const auto& shape = builder.shape<PoolShape>();
    const Activations data(builder, shape.src(), shape.dst());
    const PoolLoop loop{shape,
                        tap_offsets(shape),
                        data.src.floats().data(),
                        data.dst.floats().data(),
                        data.diff_dst.floats().data(),
                        data.diff_src.floats().data()};
    const auto add_pass = [&](const char* pass, void (*for_image)(const PoolLoop&, std::int64_t)) {
        builder.begin(pass);
        builder.add_own_kernel([=] {
#pragma omp parallel for
            for (std::int64_t image = 0; image < loop.shape.batch; ++image) for_image(loop, image);
        });
    };
    add_pass(pass::fwd, pool_image);
    add_pass(pass::bwd, unpool_image);
}

}  // namespace backlash::kernels
