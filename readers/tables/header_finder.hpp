#pragma once

#include "readers/options.hpp"
#include "readers/tables/builds.hpp"
#include "readers/text/lines.hpp"

namespace backlash::readers {

struct TableHeader {
    std::vector<std::string> titles;
    char separator = ';';  // a blank if the columns are aligned
    std::vector<std::int64_t> lines;
    bool is_ruled = false;  // a drawn line shows that these are titles
    std::optional<Builds> builds;

    std::optional<std::size_t> column_titled(const std::vector<std::string>& choices) const;
};

/// Looks for the header of a table of times among other lines, and splits the rows under it.
class HeaderFinder {
public:
    explicit HeaderFinder(const ReadOptions& options) : options_(options) {}

    /// Takes a line that nothing else understood.
    void offer(const Line& line);

    /// Takes every line up to the first row, which can show that the line above is a header. True for the
    /// rule under one.
    bool look_at(const Line& line);

    /// Takes the cells of what may be the first row, which tell whether the columns are builds.
    void look_at(const Cells& first_row);

    /// After the first row: whether the line is the header of another table.
    bool begins_another(const Line& line);

    /// False if a quote is left open. A line that is not aligned with the header has no cells.
    bool split(std::string_view row, Cells& cells);

    bool is_wanted(std::size_t column, const std::string& title) const;

    /// Without titles if there is none yet.
    const TableHeader& header() const { return header_; }

    /// The titles of something that looked like a table, for saying why it was of no use.
    const std::vector<std::string>& unused_titles() const { return unused_titles_; }

private:
    TableHeader header_from(std::string_view text);
    bool is_promising(const TableHeader& header) const;
    bool take_as_units(const TableHeader& row, std::int64_t line);
    bool take_rule(const Line& line);
    void try_aligned(TableHeader& header, std::string_view row);
    void try_candidate(const Line& line);
    void number_columns(const Line& line);

    const ReadOptions& options_;
    RowSplitter splitter_;
    TableHeader header_;
    TableHeader candidate_;  // the line before, if it could be a header
    std::string candidate_text_;
    std::string open_text_;    // a title goes on in the next line
    std::string barred_text_;  // the line before, if it has bars
    std::string aligned_text_;
    Cells aligned_titles_;
    std::vector<std::string> unused_titles_;
    std::size_t offers_ = 0;
};

}  // namespace backlash::readers
