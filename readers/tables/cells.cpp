#include "readers/tables/cells.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "readers/text/numbers.hpp"

namespace backlash::readers {
namespace {

std::string_view without_blanks(std::string_view text) {
    while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
    while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
    return text;
}

std::size_t closing_quote(std::string_view row) {
    std::size_t quote = row.find('"', 1);
    while (quote != std::string_view::npos && row.substr(quote, 2) == "\"\"") {
        quote = row.find('"', quote + 2);
    }
    return quote;
}

}  // namespace

bool split_row(std::string_view row, char separator, Cells& cells) {
    cells.clear();
    while (true) {
        while (row.starts_with(' ')) row.remove_prefix(1);
        const bool is_quoted = row.starts_with('"');
        const std::size_t quote = is_quoted ? closing_quote(row) : 0;
        if (quote == std::string_view::npos) return false;
        const std::size_t end = row.find(separator, quote);
        cells.push_back(without_blanks(is_quoted ? row.substr(1, quote - 1) : row.substr(0, end)));
        if (end == std::string_view::npos) return true;
        row.remove_prefix(end + 1);
    }
}

std::string cell_text(std::string_view cell) {
    std::string text = join(words(cell), " ");
    text.erase(
        std::unique(text.begin(), text.end(), [](char one, char next) { return one == '"' && next == '"'; }),
        text.end());
    return text;
}

Amount amount_in(std::string_view cell) {
    const std::size_t sign = cell.starts_with('-') || cell.starts_with('+') ? 1 : 0;
    std::size_t end = sign + numeral_length(cell.substr(sign));
    if (end == sign) return {};
    // Within a cell, a blank or an apostrophe can part thousands.
    while (end + 1 < cell.size() && (cell[end] == ' ' || cell[end] == '\'') && is_digit(cell[end + 1])) {
        end += 1 + numeral_length(cell.substr(end + 1));
    }
    const std::string_view after = cell.substr(end);
    // A date, a range or a shape is no amount.
    return std::ranges::any_of(after, is_digit) ? Amount{} : Amount{cell.substr(0, end), after};
}

}  // namespace backlash::readers
