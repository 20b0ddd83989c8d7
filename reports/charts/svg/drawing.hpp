#pragma once

// Across, everything is placed in percent, and down in pixels. So a drawing fills any width, and its text
// keeps its size.

#include "records/samples/commit.hpp"
#include "reports/charts/chart.hpp"

namespace backlash::reports {

struct LegendKey {
    std::string name;
    std::string swatch;  // markup, 24 by 12 pixels
};

/// A chart is a stack of these. The title and the legend are apart, so that a page can wrap them.
struct Strip {
    std::string title;
    std::vector<LegendKey> legend;
    std::string markup;  // labels hang out to its left and right
    int height = 0;
};

std::vector<Strip> draw(const Plots& plots, const std::vector<Commit>& commits);
std::vector<Strip> draw(const Bars& bars);
std::vector<Strip> draw(const Tiles& tiles);
std::vector<Strip> draw(const Flames& flames);

/// `commits` label an axis of commits.
std::vector<Strip> strips_of(const Chart& chart, const std::vector<Commit>& commits);

/// A file that stands by itself.
std::string svg_file(const Chart& chart, const std::vector<Commit>& commits);

std::string percent_across(double share);

/// Its name in the style sheets.
const char* class_of(Tone tone);

}  // namespace backlash::reports
