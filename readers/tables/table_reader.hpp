#pragma once

#include "readers/progress/value_column.hpp"
#include "readers/reading.hpp"
#include "readers/tables/cells.hpp"
#include "readers/tables/row_labels.hpp"
#include "readers/text/lines.hpp"

namespace backlash::readers {

/// Finds a table of times among other lines. It is a series, or else it has forward and backward times by
/// shape.
class TableReader {
public:
    explicit TableReader(const ReadOptions& options) : options_(options) {}

    /// Whether the line is a row of the table.
    bool read(const Line& line);

    /// Takes a line that nothing else understood, which may be the header of the rows that follow.
    void offer_header(const Line& line);

    std::size_t rows() const { return places_.size(); }
    const std::vector<std::int64_t>& header_lines() const { return header_.lines; }

    /// The titles of something that looked like a table, for saying why it was of no use.
    const std::vector<std::string>& unused_titles() const { return unused_titles_; }

    bool is_by_shape() const;

    /// Throws InputError if the numbers are ambiguous.
    void finish(Reading& reading);

private:
    struct Header {
        std::vector<std::string> titles;
        char separator = ';';
        std::vector<std::int64_t> lines;
    };

    static Header header_from(std::string_view text);
    bool is_wanted(std::size_t column, const std::string& title) const;
    bool is_promising(const Header& header) const;
    bool take_as_units(const Header& row, std::int64_t line);
    void try_line_before_as_header(const Line& line);
    bool begin(const Line& line);
    void choose_descriptors();
    std::string shape_of_row() const;
    bool add_row(const Line& line);
    DecimalMark mark_for(const ValueColumn& column) const;
    void finish_shapes(std::vector<DraftColumn> columns, Reading& reading);

    const ReadOptions& options_;
    Header header_;
    Header plain_header_;  // the line before, if it could be a header and has no timing
    std::vector<std::string> unused_titles_;
    std::size_t offers_ = 0;
    bool is_live_ = false;
    bool has_ended_ = false;

    std::optional<std::size_t> step_;
    std::optional<std::size_t> epoch_;
    std::vector<std::size_t> measured_;
    std::vector<std::size_t> descriptors_;

    bool has_named_shapes_ = false;
    RowLabels labels_;
    Cells cells_;
    std::string open_row_;  // a quote in it has not been closed yet
    std::vector<Place> places_;
    std::vector<ValueColumn> columns_;
    std::vector<std::string> shapes_;
    MarkVote vote_;
    std::size_t incomplete_rows_ = 0;
    std::int64_t first_incomplete_ = 0;
};

}  // namespace backlash::readers
