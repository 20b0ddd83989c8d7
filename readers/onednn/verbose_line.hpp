#pragma once

// One line of ONEDNN_VERBOSE, from 0.18 to 3.x.

#include <optional>
#include <string_view>

namespace backlash::readers {

enum class Operation {
    execution,
    creation,
    cache_hit,
    graph,  // its time is also in the lines of the primitives that it runs
    info,
    untimed  // a check, a dispatch, an error, or a nested creation, whose time is in its parent's line
};

struct Primitive {
    std::string_view engine;
    std::string_view kind;
    std::string_view impl;
    std::string_view pass;
    std::string_view tensors;
    std::string_view details;  // its attributes and its auxiliary field
    std::string_view problem;
};

struct VerboseLine {
    Operation operation = Operation::untimed;
    std::optional<double> timestamp_ms;
    std::string_view text;  // of a primitive, all its fields, which tell it from any other
    bool has_engine = true;
    double ms = 0;
};

/// Where the first marker such as onednn_verbose, starts; npos if there is none.
std::size_t find_verbose_marker(std::string_view text);

/// The text starts with a marker. Nothing if the line is not whole.
std::optional<VerboseLine> parse_verbose_line(std::string_view text);

/// For the `text` of a line that has a time.
Primitive primitive_in(std::string_view text, bool has_engine);

}  // namespace backlash::readers
