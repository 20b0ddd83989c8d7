#pragma once

// What a report says, apart from how it is drawn. All text in it is plain: each format does its own escaping.

#include <string>
#include <variant>
#include <vector>

#include "records/report.hpp"

namespace backlash {

struct Heading {
    std::string text;
};

struct Paragraph {
    std::string text;
};

struct Fact {
    std::string label;  // empty to go on with the one before
    std::string text;
    bool is_command = false;
};

struct Facts {
    std::vector<Fact> facts;
};

enum class Tone { plain, quiet, warning, bad };

/// A finding, with what is known about it.
struct Callout {
    std::string label;
    Tone tone = Tone::plain;
    std::string subject;  // a case, or empty
    std::string text;
    std::vector<Fact> facts;
};

struct Column {
    std::string title;
    bool is_figure = false;
};

struct Row {
    std::vector<std::string> cells;
    Tone tone = Tone::plain;
};

/// Rows that belong to one case.
struct RowGroup {
    std::string title;
    std::vector<Row> rows;
};

struct Table {
    std::string group_title;
    std::vector<Column> columns;
    std::vector<RowGroup> groups;
};

using Block = std::variant<Heading, Paragraph, Facts, Callout, Table>;

struct Document {
    Report report;  // for the formats that programs read
    std::vector<Block> blocks;
};

/// The answer first, the tables second, the machine last.
Document compose(Report report);

}  // namespace backlash
