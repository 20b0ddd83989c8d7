#pragma once

// What a report says, apart from how it is drawn. All text in it is plain: each format does its own escaping.

#include <string>
#include <variant>
#include <vector>

#include "records/results/report.hpp"
#include "reports/charts/chart.hpp"

namespace backlash::reports {

/// The verdict.
struct Headline {
    std::string text;
};

struct Heading {
    std::string text;
    bool folds_the_rest = false;
};

struct Paragraph {
    std::string text;
};

/// Lines to paste, in which spaces matter.
struct Listing {
    std::string text;
};

enum class Style { prose, verbatim, command };

struct Fact {
    std::string label;  // empty to go on with the one before
    std::string text;
    Style style = Style::prose;
};

struct Facts {
    std::vector<Fact> facts;
};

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
    Track course;  // for a sparkline
    /// Where the cells have verdicts of their own. The row's tone is then only its rank.
    std::vector<Tone> tones;

    Tone tone_of(std::size_t cell) const {
        if (tones.empty()) return tone;
        return cell < tones.size() ? tones[cell] : Tone::plain;
    }
};

/// Rows that belong to one case.
struct RowGroup {
    std::string title;
    std::vector<Row> rows;
    std::optional<Chart> detail;  // that a page can open
};

struct Table {
    std::string group_title;
    std::vector<Column> columns;
    std::vector<RowGroup> groups;

    bool has_courses() const;
};

/// A chart adds no figure of its own, so a format may leave it out.
using Block = std::variant<Headline, Heading, Paragraph, Listing, Facts, Callout, Table, Chart>;

struct Document {
    Report report;  // for the formats that programs read
    std::vector<Block> blocks;
};

/// A comment on a pull request is read by those who did not run the command.
enum class Medium { usual, comment };

/// The answer first, the tables second, the machine last.
Document compose(Report report, Medium medium = Medium::usual);

/// Those that its charts go along.
const std::vector<Commit>& commits_in(const Document& document);

/// Its short id and its subject.
std::string commit_title(const Commit& commit);

}  // namespace backlash::reports
