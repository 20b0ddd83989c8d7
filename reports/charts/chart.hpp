#pragma once

// What a chart shows, apart from how it is drawn.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/series.hpp"

namespace backlash::reports {

enum class Tone { plain, quiet, warning, bad };

enum class Spacing {
    linear,
    log,
    change,  // ratios, with room both for a few percent and for a hundredfold
    commits  // places in the report's history
};

struct Scale {
    std::string title;  // with the unit
    Spacing spacing = Spacing::linear;
};

enum class Stroke { line, guide, dots, joined_dots };

struct Letter {
    std::string text;
    Tone tone = Tone::plain;
};

struct Curve {
    std::string name;
    Track track;
    Stroke stroke = Stroke::line;
    Tone tone = Tone::plain;
    std::vector<Letter> letters;  // for each point
    std::string number;           // that follows those, and leads to its name in the legend
};

struct Marker {
    double x = 0;
    std::string text;
    Tone tone = Tone::plain;
};

struct Panel {
    Scale y;
    std::vector<Curve> curves;
    std::vector<Marker> markers;
    bool is_tall = false;
};

/// Panels over one horizontal axis.
struct Plots {
    Scale x;
    std::vector<Panel> panels;
    bool zooms = false;
    /// Along an axis of time, since findings give those.
    Track steps;
    std::string step_name;
};

struct Bar {
    std::string label;
    std::string text;  // its value in words
    double value = 0;
    std::optional<double> low;
    std::optional<double> high;
    Tone tone = Tone::plain;
    std::optional<double> threshold;
};

struct BarGroup {
    std::string title;
    std::vector<Bar> bars;
};

/// Changes are points on one scale. Amounts are bars, and each group has a scale of its own.
struct Bars {
    Scale scale;
    std::vector<BarGroup> groups;
};

struct Tile {
    std::vector<std::string> lines;
    bool is_marked = false;
};

struct TileGroup {
    std::string title;
    std::vector<Tile> tiles;
};

struct Tiles {
    std::vector<TileGroup> groups;
};

/// A frame of a flame graph. Its start and its width are shares of the whole.
struct Flame {
    std::string label;
    int depth = 0;
    double start = 0;
    double width = 0;
    double gain = 0;  // since the base of a comparison, likewise
};

struct Flames {
    std::vector<Flame> frames;
    bool is_differential = false;
};

struct Chart {
    std::string title;
    std::variant<Plots, Bars, Tiles, Flames> content;
};

Track scaled_by(Track track, double x_factor, double y_factor);

/// At most two points for each of so many equal spans of x: its lowest and its highest, so that spikes stay.
/// Points that are not finite go.
Track thinned(const Track& track, std::size_t spans);

/// Up to `length` values from 0 to 1. Each is the median of its span, since a sparkline is for the course.
std::vector<double> spark_of(const Track& track, std::size_t length);

}  // namespace backlash::reports
