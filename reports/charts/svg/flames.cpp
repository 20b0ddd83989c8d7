#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "reports/charts/svg/drawing.hpp"
#include "reports/formats/markup.hpp"

namespace backlash::reports {
namespace {

struct Paint {
    const char* kind;
    double strength = 0.35;
};

Paint paint_by_kind(const Flame& flame) {
    if (flame.label.starts_with('[')) return {"rest"};
    return {flame.label.ends_with(')') && contains(flame.label, " (") ? "python" : "native"};
}

/// By the share of its own time, so that a small function which doubled stands out.
Paint paint_by_gain(const Flame& flame) {
    constexpr double least_gain = 0.002;
    const double own = std::abs(flame.gain) / flame.width;
    if (std::abs(flame.gain) < least_gain) return {"rest", 0.15};
    return {flame.gain > 0 ? "grown" : "shrunk", std::clamp(0.1 + 2 * own, 0.1, 0.7)};
}

}  // namespace

std::vector<Strip> draw(const Flames& flames) {
    constexpr int frame_height = 17;
    constexpr std::size_t longest_label = 160;
    Strip strip;
    for (const Flame& flame : flames.frames) {
        const Paint paint = flames.is_differential ? paint_by_gain(flame) : paint_by_kind(flame);
        // Each is a viewport of its own, which cuts its label off.
        strip.markup += fmt::format(
            R"(<svg class="flame {0}" x="{1:.4f}%" width="{2:.4f}%" y="{3}" height="{4}"><title>{5}: {6}{7}</title>)"
            R"(<rect width="100%" height="100%" fill-opacity="{8:.2f}"/><text x="3" y="12">{5}</text></svg>)",
            paint.kind, 100 * flame.start, 100 * flame.width, flame.depth * frame_height, frame_height - 1,
            markup_text(shortened(flame.label, longest_label)), percent(flame.width),
            flames.is_differential ? fmt::format(", {:+.2f} points", 100 * flame.gain) : "", paint.strength);
        strip.height = std::max(strip.height, (flame.depth + 1) * frame_height);
    }
    return {strip};
}

}  // namespace backlash::reports
