#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;

namespace backlash::readers {

using Cells = std::vector<std::string_view>;

/// Splits rows as RFC 4180 says, with any separator.
class RowSplitter {
public:
    RowSplitter();

    /// The cells are without the blanks and quotes around them, and last until the next call. False if a
    /// quote is left open.
    bool split(std::string_view row, char separator, Cells& cells);

    /// Of those that the row has, the one that makes the most cells.
    char separator_in(std::string_view row);

private:
    std::unique_ptr<csv_parser, void (*)(csv_parser*)> parser_;
    std::string text_;
};

/// The parts of a line that so many blanks, or more, stand between.
Cells parted_by_blanks(std::string_view text, std::size_t blanks);

/// Splits a row of a table that is aligned by blanks, into a cell for each of the `titles`, which are parts
/// of the `header`. False if the line is not aligned with them.
bool split_aligned(std::string_view row, std::string_view header, const Cells& titles, Cells& cells);

/// A line that is only drawn, such as |---|:--:|.
bool is_rule(std::string_view line);

/// A cell as text, with runs of blanks made one.
std::string cell_text(std::string_view cell);

struct Amount {
    std::string_view number;  // empty if the cell starts with none
    std::string_view after;   // a unit, say
};

Amount amount_in(std::string_view cell);

/// A number, and nothing after it.
bool is_numeric(std::string_view cell);

}  // namespace backlash::readers
