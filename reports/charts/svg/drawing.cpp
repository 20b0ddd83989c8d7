#include "reports/charts/svg/drawing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "base/text.hpp"
#include "reports/formats/assets.hpp"
#include "reports/formats/markup.hpp"

namespace backlash::reports {

std::string percent_across(double share) {
    return fmt::format("{:.1f}%", 100 * share);
}

const char* class_of(Tone tone) {
    constexpr std::array names{"plain", "quiet", "warning", "bad"};
    return names.at(static_cast<std::size_t>(tone));
}

std::vector<Strip> draw(const Tiles& tiles) {
    constexpr int line_height = 16;
    std::vector<Strip> strips;
    for (const TileGroup& group : tiles.groups) {
        Strip& strip = strips.emplace_back(Strip{group.title});
        // Two to a row are wide enough for their text on a phone.
        for (std::size_t i = 0; i < group.tiles.size(); ++i) {
            const Tile& tile = group.tiles[i];
            const std::size_t first = i - i % 2;
            const std::size_t lines =
                std::max(group.tiles[first].lines.size(),
                         group.tiles[std::min(first + 1, group.tiles.size() - 1)].lines.size());
            const int height = static_cast<int>(lines) * line_height + 12;
            if (i == first) strip.height += height + 6;
            strip.markup += fmt::format(
                R"(<svg x="{}%" y="{}" width="49%" height="{}" overflow="visible"><rect class="tile{}" width="100%" height="100%" rx="4"/>)",
                i == first ? 0 : 51, strip.height - height - 3, height, tile.is_marked ? " marked" : "");
            for (std::size_t line = 0; line < tile.lines.size(); ++line) {
                strip.markup += fmt::format(R"(<text x="8" y="{}">{}</text>)", (line + 1) * line_height + 2,
                                            markup_text(tile.lines[line]));
            }
            strip.markup += "</svg>";
        }
    }
    return strips;
}

std::vector<Strip> strips_of(const Chart& chart, const std::vector<Commit>& commits) {
    if (const auto* plots = std::get_if<Plots>(&chart.content)) return draw(*plots, commits);
    if (const auto* bars = std::get_if<Bars>(&chart.content)) return draw(*bars);
    if (const auto* flames = std::get_if<Flames>(&chart.content)) return draw(*flames);
    return draw(std::get<Tiles>(chart.content));
}

std::string svg_file(const Chart& chart, const std::vector<Commit>& commits) {
    constexpr int width = 760;
    constexpr int left = 56;
    constexpr int right = 32;
    constexpr int letter_width = 7;
    constexpr std::size_t longest_title = 100;
    std::string body = fmt::format(R"(<text class="heading" x="12" y="22">{}</text>)",
                                   markup_text(shortened(chart.title, longest_title)));
    int top = 32;
    for (const Strip& strip : strips_of(chart, commits)) {
        if (!strip.title.empty()) {
            body += fmt::format(R"(<text class="heading" x="{}" y="{}">{}</text>)", left, top + 14,
                                markup_text(shortened(strip.title, longest_title)));
            top += 20;
        }
        int across = width;
        for (const LegendKey& key : strip.legend) {
            const int length = 44 + letter_width * static_cast<int>(key.name.size());
            if (across + length > width) std::tie(across, top) = std::pair(left, top + 16);
            body +=
                fmt::format(R"(<svg x="{}" y="{}" overflow="visible">{}<text x="28" y="10">{}</text></svg>)",
                            across, top - 14, key.swatch, markup_text(key.name));
            across += length;
        }
        body += fmt::format(R"(<svg x="{}" y="{}" width="{}" height="{}" overflow="visible">{}</svg>)", left,
                            top, width - left - right, strip.height, strip.markup) +
                "\n";
        top += strip.height + 4;
    }
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" class="drawing" width="{0}" height="{1}" viewBox="0 0 {0} {1}">)"
        R"(<style>{2}</style><rect class="paper" width="100%" height="100%"/>{3}</svg>)"
        "\n",
        width, top + 8, assets::chart_css, body);
}

}  // namespace backlash::reports
