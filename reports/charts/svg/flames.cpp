#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "reports/charts/svg/drawing.hpp"
#include "reports/formats/markup.hpp"

namespace backlash::reports {

std::vector<Strip> draw(const Flames& flames) {
    constexpr int frame_height = 17;
    constexpr std::size_t longest_label = 160;
    Strip strip;
    for (const Flame& flame : flames.frames) {
        const char* kind = flame.label.starts_with('[')                                ? "rest"
                           : flame.label.ends_with(')') && contains(flame.label, " (") ? "python"
                                                                                       : "native";
        // Each is a viewport of its own, which cuts its label off.
        strip.markup += fmt::format(
            R"(<svg class="flame {0}" x="{1:.4f}%" width="{2:.4f}%" y="{3}" height="{4}"><title>{5}: {6}</title>)"
            R"(<rect width="100%" height="100%"/><text x="3" y="12">{5}</text></svg>)",
            kind, 100 * flame.start, 100 * flame.width, flame.depth * frame_height, frame_height - 1,
            markup_text(shortened(flame.label, longest_label)), percent(flame.width));
        strip.height = std::max(strip.height, (flame.depth + 1) * frame_height);
    }
    return {strip};
}

}  // namespace backlash::reports
