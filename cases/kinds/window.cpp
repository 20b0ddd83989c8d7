#include "cases/kinds/window.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace backlash::inline cases {
namespace {

constexpr std::int64_t largest_kernel = 1 << 20;
constexpr std::int64_t largest_span = std::numeric_limits<std::int32_t>::max();

/// Which keys give each axis: `h` alone stands for a square and `d` alone for a cube.
std::string axes_from(const CaseReader& reader, bool depth, bool height, bool width) {
    if (depth && height != width) {
        reader.fail_at("id", "a 3D layer needs both h and w keys beside its d keys, or neither for a cube");
    }
    if (depth) return height ? "dhw" : "ddd";
    if (height) return width ? "hw" : "hh";
    return width ? "w" : "";
}

/// As in benchdnn, a stride of 1, a padding of 0 or the height's dilation does not by itself start an axis.
bool mentions(const CaseReader& reader, char axis) {
    const auto key = [&](char role) { return reader.key(std::string{role, axis}); };
    return key('i') || key('k') || key('o').value_or(0) > 0 || key('s').value_or(1) != 1 ||
           key('p').value_or(0) > 0 || (key('d').value_or(0) > 0 && key('d') != reader.key("dh"));
}

WindowAxis read_axis(const CaseReader& reader, char letter, bool transposed) {
    const auto name = [&](char role) { return std::string{role, letter}; };
    WindowAxis axis{.input = reader.size(name('i')),
                    .kernel = reader.size(name('k')),
                    .stride = reader.size(name('s'), 1),
                    .dilation = reader.key(name('d')).value_or(0)};
    if (axis.kernel > largest_kernel || axis.extent() > largest_span) {
        reader.fail_at(name('k'),
                       fmt::format("the kernel is too large; {} is at most {}, and {} with dilation",
                                   name('k'), largest_kernel, largest_span));
    }
    const auto padding = reader.key(name('p'));
    axis.pad_front = padding.value_or(0);

    const bool has_output = reader.key(name('o')).has_value();
    if (has_output) {
        axis.output = reader.size(name('o'));
    } else if (transposed) {
        axis.output = (axis.input - 1) * axis.stride + axis.extent() - 2 * axis.pad_front;
        if (axis.output < 1) reader.fail_at(name('p'), "the padding leaves no output; lower " + name('p'));
    } else {
        const std::int64_t room = axis.input + 2 * axis.pad_front;
        if (axis.extent() > room) {
            reader.fail_degenerate(
                name('k'),
                fmt::format("the kernel spans {} but the padded input only {}; lower {}, or raise {} or {}",
                            axis.extent(), room, name('k'), name('i'), name('p')));
        }
        axis.output = (room - axis.extent()) / axis.stride + 1;
    }

    const std::int64_t positions = transposed ? axis.input : axis.output;
    const std::int64_t covered = transposed ? axis.output : axis.input;
    const std::int64_t span = (positions - 1) * axis.stride + axis.extent();
    if (span > largest_span) {
        reader.fail_at(name('s'),
                       fmt::format("the window would cover {} elements, and the most is {}; lower {}", span,
                                   largest_span, name('s')));
    }
    if (has_output && !padding) axis.pad_front = (span - covered) / 2;
    axis.pad_back = span - covered - axis.pad_front;
    if (axis.pad_front < 0 || axis.pad_back + axis.stride <= 0) {
        reader.fail_degenerate(name('o'),
                               fmt::format("{0} does not fit {1}, {2}, {3} and {4}; leave {0} out to "
                                           "have it worked out",
                                           name('o'), name('i'), name('k'), name('s'), name('p')));
    }
    return axis;
}

}  // namespace

std::vector<std::string> with_window_keys(std::vector<std::string> others) {
    for (const char role : std::string_view("iokspd")) {
        for (const char axis : std::string_view("dhw")) others.push_back({role, axis});
    }
    return others;
}

Window read_window(const CaseReader& reader, bool transposed) {
    const std::string axes =
        axes_from(reader, mentions(reader, 'd'), mentions(reader, 'h'), mentions(reader, 'w'));
    if (axes.empty()) {
        reader.fail_descriptor("the input and kernel sizes are missing; add them as in ih56kh3");
    }
    Window window;
    for (const char letter : axes) window.push_back(read_axis(reader, letter, transposed));
    return window;
}

Dims read_spatial_sizes(const CaseReader& reader) {
    const auto has = [&](const char* key) { return reader.key(key).has_value(); };
    Dims sizes;
    for (const char letter : axes_from(reader, has("id"), has("ih"), has("iw"))) {
        sizes.push_back(reader.size(std::string{'i', letter}));
    }
    return sizes;
}

std::string window_keys(const Window& window) {
    std::string keys;
    for (std::size_t i = 0; i < window.size(); ++i) {
        const WindowAxis& axis = window[i];
        keys += fmt::format("_i{0}{1}o{0}{2}k{0}{3}s{0}{4}d{0}{5}p{0}{6}",
                            std::string_view("dhw").at(3 - window.size() + i), axis.input, axis.output,
                            axis.kernel, axis.stride, axis.dilation, axis.pad_front);
    }
    return keys;
}

double share_read(const Window& window) {
    double share = 1;
    for (const WindowAxis& axis : window) {
        if (axis.stride > axis.kernel) {
            share *= static_cast<double>(axis.kernel) / static_cast<double>(axis.stride);
        }
    }
    return share;
}

double taps_on_data(const Window& window, bool transposed) {
    double taps = 1;
    for (const WindowAxis& axis : window) {
        const std::int64_t positions = transposed ? axis.input : axis.output;
        const std::int64_t covered = transposed ? axis.output : axis.input;
        const auto positions_before = [&](std::int64_t edge) {
            return std::clamp<std::int64_t>((edge + axis.stride - 1) / axis.stride, 0, positions);
        };
        // Every tap of a real kernel; a sample of one that is billions wide, which must be refused quickly.
        const std::int64_t skip = axis.kernel / 100'000 + 1;
        std::int64_t on_axis = 0;
        for (std::int64_t tap = 0; tap < axis.kernel; tap += skip) {
            const std::int64_t data_start = axis.pad_front - tap * (axis.dilation + 1);
            on_axis += positions_before(data_start + covered) - positions_before(data_start);
        }
        taps *= static_cast<double>(on_axis) * static_cast<double>(skip);
    }
    return taps;
}

}  // namespace backlash::inline cases
