#include <fmt/core.h>

#include <algorithm>

#include "reports/charts/svg/drawing.hpp"
#include "reports/charts/svg/ruler.hpp"
#include "reports/formats/markup.hpp"

namespace backlash::reports {
namespace {

constexpr int row_height = 34;

/// Intervals may run off its ends, since a wide one would crush the rest.
Ruler ruler_of_changes(const Bars& bars) {
    std::vector<double> values{0.98, 1.02};
    for (const BarGroup& group : bars.groups) {
        for (const Bar& bar : group.bars) {
            values.insert(values.end(),
                          {bar.value, 1 + bar.threshold.value_or(0), 1 - bar.threshold.value_or(0)});
            for (const auto end : {bar.low, bar.high}) {
                values.push_back(std::clamp(end.value_or(1), bar.value / 1.1, bar.value * 1.1));
            }
        }
    }
    return {Spacing::change, values, 0.04};
}

Ruler ruler_of_amounts(const BarGroup& group) {
    std::vector<double> values{0};
    for (const Bar& bar : group.bars) {
        values.push_back(std::clamp(bar.high.value_or(0), bar.value, std::max(bar.value, 1.5 * bar.value)));
    }
    return {Spacing::linear, values, 0};
}

std::string bar_markup(const Bar& bar, const Ruler& ruler, bool is_change, int top) {
    const auto block = [&](const char* style, double from, double to, int half_height) {
        return fmt::format(R"(<rect class="{}" x="{}" y="{}" width="{}" height="{}"/>)", style,
                           percent_across(ruler.share_of(from)), top + 21 - half_height,
                           percent_across(std::max(ruler.share_of(to) - ruler.share_of(from), 0.003)),
                           2 * half_height);
    };
    std::string markup = fmt::format(R"(<g class="{}"><rect class="track" y="{}" width="100%" height="12"/>)",
                                     class_of(bar.tone), top + 15);
    if (bar.threshold) markup += block("band", 1 - *bar.threshold, 1 + *bar.threshold, 6);
    if (!is_change) markup += block("bar", 0, bar.value, 5);
    if (bar.low && bar.high) markup += block(is_change ? "bar" : "range", *bar.low, *bar.high, 1);
    for (const auto& [end, way] : {std::pair(bar.low, -1), std::pair(bar.high, 1)}) {
        if (!end || ruler.holds(*end)) continue;
        markup += fmt::format(
            R"(<svg x="{}" y="{}" overflow="visible"><path class="arrow {}" d="M0 -4V4L{} 0Z"/></svg>)",
            percent_across(ruler.share_of(*end)), top + 21, is_change ? "bar" : "range", 7 * way);
    }
    if (is_change) {
        markup += fmt::format(R"(<circle cx="{}" cy="{}" r="4"/>)", percent_across(ruler.share_of(bar.value)),
                              top + 21);
    }
    return markup +
           fmt::format(R"(<text y="{0}">{1}</text><text class="value" x="100%" y="{0}">{2}</text></g>)",
                       top + 11, markup_text(bar.label), markup_text(bar.text));
}

void add_scale(Strip& strip, const Ruler& ruler, const std::string& title) {
    strip.markup += fmt::format(R"(<line class="rule" x2="100%" y1="{0}" y2="{0}"/>)", strip.height + 2);
    for (const Notch& notch : ruler.notches()) {
        strip.markup += fmt::format(
            R"(<line class="rule" x1="{0}" x2="{0}" y1="{1}" y2="{2}"/><text class="across" x="{0}" y="{3}">{4}</text>)",
            percent_across(notch.share), strip.height + 2, strip.height + 6, strip.height + 18, notch.label);
    }
    strip.markup += fmt::format(R"(<text class="across" x="50%" y="{}">{}</text>)", strip.height + 33,
                                markup_text(title));
    strip.height += 38;
}

}  // namespace

std::vector<Strip> draw(const Bars& bars) {
    constexpr std::size_t groups_to_a_scale = 8;
    const bool is_change = bars.scale.spacing == Spacing::change;
    const Ruler shared = ruler_of_changes(bars);
    std::vector<Strip> strips;
    for (const BarGroup& group : bars.groups) {
        const Ruler ruler = is_change ? shared : ruler_of_amounts(group);
        Strip& strip = strips.emplace_back(Strip{group.title});
        if (is_change) {
            strip.markup = fmt::format(R"(<line class="rule" x1="{0}" x2="{0}" y2="{1}"/>)",
                                       percent_across(ruler.share_of(1)), row_height * group.bars.size());
        }
        for (const Bar& bar : group.bars) {
            strip.markup += bar_markup(bar, ruler, is_change, strip.height);
            strip.height += row_height;
        }
        if (!is_change || strips.size() % groups_to_a_scale == 0 || strips.size() == bars.groups.size()) {
            add_scale(strip, ruler, bars.scale.title);
        }
    }
    return strips;
}

}  // namespace backlash::reports
