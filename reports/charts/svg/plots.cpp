#include <fmt/core.h>

#include <cmath>

#include "base/figures.hpp"
#include "reports/charts/svg/drawing.hpp"
#include "reports/charts/svg/ruler.hpp"
#include "reports/formats/markup.hpp"

namespace backlash::reports {
namespace {

/// Curves lie in a square of this many units, which is stretched to the panel. The page's script reads their
/// values back, and zooms by showing a part of it.
constexpr double square = 10'000;

Ruler ruler_across(const Plots& plots) {
    std::vector<double> values;
    for (const Panel& panel : plots.panels) {
        for (const Curve& curve : panel.curves) {
            values.insert(values.end(), curve.track.x.begin(), curve.track.x.end());
        }
    }
    return {plots.x.spacing, values, plots.zooms ? 0 : 0.03};
}

Ruler ruler_up(const Panel& panel) {
    std::vector<double> values;
    for (const Curve& curve : panel.curves) {
        values.insert(values.end(), curve.track.y.begin(), curve.track.y.end());
    }
    if (panel.y.spacing == Spacing::change) values.insert(values.end(), {0.99, 1.01});
    return {panel.y.spacing, values, 0.06};
}

class PanelPainter {
public:
    PanelPainter(const Panel& panel, const Ruler& across)
        : panel_(panel), across_(across), up_(ruler_up(panel)), height_(panel.is_tall ? 220 : 96) {}

    Strip paint(const Plots& plots, const std::vector<Commit>& commits) const {
        Strip strip{panel_.y.title};
        std::string grid;
        for (const Notch& notch : up_.notches()) {
            grid += fmt::format(
                R"(<line class="grid" x2="100%" y1="{0}" y2="{0}"/><text class="up" x="-6" y="{1}">{2}</text>)",
                down(notch.share), down(notch.share) + 4, notch.label);
        }
        std::string notches;
        for (const Notch& notch : across_.notches(commits)) {
            notches += fmt::format(R"(<text class="across" x="{}" y="{}">{}</text>)",
                                   percent_across(notch.share), height_ + 15, markup_text(notch.label));
        }
        std::string curves;
        std::string letters;
        std::size_t pattern = 0;
        for (const Curve& curve : panel_.curves) {
            const bool has_pattern = curve.stroke != Stroke::guide && curve.letters.empty();
            const std::string style = fmt::format(
                "{} {}", has_pattern ? fmt::format("pattern{}", pattern++ % 6) : "", class_of(curve.tone));
            curves += paths_of(curve, style);
            letters += letters_of(curve);
            if (!curve.name.empty() && curve.letters.empty()) {
                strip.legend.push_back({curve.name, swatch_of(curve, style)});
            } else if (!curve.number.empty()) {
                strip.legend.push_back({curve.number + ": " + curve.name, swatch_of(curve, style)});
            }
        }
        strip.markup = fmt::format(
            R"(<g class="panel" data-across="{0}" data-up="{1}" data-axis="{2}"{10}>{3}<rect class="frame" width="100%" height="{4}"/>)"
            R"(<svg class="curves" width="100%" height="{4}" viewBox="0 0 {5} {5}" preserveAspectRatio="none">{6}</svg>{7}{8}<g class="notches">{9}</g></g>)",
            across_.description(), up_.description(), markup_text(plots.x.title), grid, height_, square,
            curves, letters, markers(), notches, steps_of(plots));
        strip.height = height_ + 20;
        return strip;
    }

private:
    long down(double share) const { return std::lround(height_ * (1 - share)); }

    /// Shares of the axis and their steps, in turn.
    std::string steps_of(const Plots& plots) const {
        if (plots.steps.x.empty() || &panel_ != &plots.panels.front()) return "";
        std::string pairs;
        for (std::size_t i = 0; i < plots.steps.x.size(); ++i) {
            pairs += fmt::format(" {:.4f} {:.9g}", across_.share_of(plots.steps.x[i]), plots.steps.y[i]);
        }
        return fmt::format(R"( data-step-name="{}" data-steps="{}")", markup_text(plots.step_name),
                           pairs.substr(1));
    }

    static std::string swatch_of(const Curve& curve, const std::string& style) {
        if (curve.stroke == Stroke::dots) return fmt::format(R"(<path class="dots {}" d="M12 6h0"/>)", style);
        return fmt::format(R"(<path class="{} {}" d="M0 6H24"/>)",
                           curve.stroke == Stroke::guide ? "guide" : "line", style);
    }

    std::string paths_of(const Curve& curve, const std::string& style) const {
        std::string line;
        std::string dots;
        for (std::size_t i = 0; i < curve.track.x.size(); ++i) {
            const std::string point = fmt::format(
                "{:.0f} {:.{}f}", square * across_.share_of(curve.track.x[i]),
                square * (1 - up_.share_of(curve.track.y[i])), up_.decimals_for(curve.track.y[i], square));
            line += (i == 0 ? "M" : " ") + point;
            dots += "M" + point + "h0";
        }
        const auto path = [&](const char* kind, const std::string& points, bool is_read) {
            return fmt::format(R"(<path class="{} {}"{} d="{}"/>)", kind, style,
                               is_read ? fmt::format(R"( data-name="{}")", markup_text(curve.name)) : "",
                               points);
        };
        if (curve.stroke == Stroke::guide) return path("guide", line, false);
        if (curve.stroke == Stroke::dots) return path("dots", dots, true);
        return path("line", line, curve.letters.empty() && curve.tone != Tone::quiet) +
               (curve.stroke == Stroke::joined_dots ? path("dots", dots, false) : "");
    }

    std::string letters_of(const Curve& curve) const {
        std::string markup;
        for (std::size_t i = 0; i < curve.letters.size(); ++i) {
            // A case's passes often coincide, so each letter has its own side of the point.
            const int side = static_cast<int>(i % 3) - 1;
            markup += fmt::format(
                R"(<g class="{0}"><title>{1}: {2} at {3}</title><circle cx="{4}" cy="{5}" r="2.5"/>)"
                R"(<text class="letter" x="{4}" y="{5}" dx="{6}" dy="{7}">{8}</text></g>)",
                class_of(curve.letters[i].tone), markup_text(curve.name), figure(curve.track.y[i]),
                figure(curve.track.x[i]), percent_across(across_.share_of(curve.track.x[i])),
                down(up_.share_of(curve.track.y[i])), 14 * side, side == 0 ? -6 : 4,
                markup_text(curve.letters[i].text + curve.number));
        }
        return markup;
    }

    /// Their texts take turns on a few lines, and lean away from the nearer edge.
    std::string markers() const {
        std::string markup;
        for (std::size_t i = 0; i < panel_.markers.size(); ++i) {
            const Marker& marker = panel_.markers[i];
            const double share = across_.share_of(marker.x);
            markup += fmt::format(
                R"(<svg class="marker {}" x="{:.2f}%" data-at="{:.4f}" overflow="visible"><line y2="{}"/><text{} y="{}">{}</text></svg>)",
                class_of(marker.tone), 100 * share, share, height_,
                share > 0.6 ? R"( class="value" x="-4")" : R"( x="4")", 13 + 14 * (i % 4),
                markup_text(marker.text));
        }
        return markup;
    }

    const Panel& panel_;
    const Ruler& across_;
    Ruler up_;
    int height_;
};

}  // namespace

std::vector<Strip> draw(const Plots& plots, const std::vector<Commit>& commits) {
    const Ruler across = ruler_across(plots);
    std::vector<Strip> strips;
    for (const Panel& panel : plots.panels) {
        Strip& strip = strips.emplace_back(PanelPainter(panel, across).paint(plots, commits));
        if (strips.size() > 1 && strips.size() < plots.panels.size()) continue;
        strip.markup += fmt::format(R"(<text class="across" x="50%" y="{}">{}</text>)", strip.height + 10,
                                    markup_text(plots.x.title));
        strip.height += 14;
    }
    return strips;
}

}  // namespace backlash::reports
