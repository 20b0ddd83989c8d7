#include "readers/tables/cells.hpp"

#include <csv.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "readers/text/numbers.hpp"

namespace backlash::readers {
namespace {

std::string_view without_blanks(std::string_view text) {
    while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
    while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
    return text;
}

struct RowInProgress {
    std::string& text;
    Cells& cells;
    bool has_ended = false;
};

void take_cell(void* bytes, std::size_t size, void* state) {
    auto& row = *static_cast<RowInProgress*>(state);
    const std::size_t start = row.text.size();
    row.text.append(static_cast<const char*>(bytes), size);
    row.cells.push_back(without_blanks(std::string_view(row.text).substr(start)));
}

void end_row(int /*last*/, void* state) {
    static_cast<RowInProgress*>(state)->has_ended = true;
}

void free_parser(csv_parser* parser) {
    csv_free(parser);
    delete parser;
}

}  // namespace

RowSplitter::RowSplitter() : parser_(new csv_parser, free_parser) {
    csv_init(parser_.get(), CSV_REPALL_NL);
}

bool RowSplitter::split(std::string_view row, char separator, Cells& cells) {
    cells.clear();
    text_.clear();
    text_.reserve(row.size() + 1);  // the cells point into it
    RowInProgress state{text_, cells};
    csv_set_delim(parser_.get(), static_cast<unsigned char>(separator));
    csv_parse(parser_.get(), row.data(), row.size(), take_cell, end_row, &state);
    csv_parse(parser_.get(), "\n", 1, take_cell, end_row, &state);
    if (!state.has_ended) csv_fini(parser_.get(), nullptr, nullptr, nullptr);
    return state.has_ended;
}

char RowSplitter::separator_in(std::string_view row) {
    if (row.starts_with('|')) return '|';  // tabs may pad its cells
    char best = ';';
    std::size_t most = 1;
    Cells cells;
    for (const char separator : {';', '\t', ',', '|'}) {
        if (row.find(separator) == std::string_view::npos || !split(row, separator, cells)) continue;
        while (!cells.empty() && cells.back().empty()) cells.pop_back();
        if (cells.size() <= most) continue;
        most = cells.size();
        best = separator;
    }
    return best;
}

Cells parted_by_blanks(std::string_view text, std::size_t blanks) {
    const std::string gap(blanks, ' ');
    Cells cells;
    for (text = without_blanks(text); !text.empty(); text = without_blanks(text)) {
        cells.push_back(text.substr(0, text.find(gap)));
        text.remove_prefix(cells.back().size());
    }
    return cells;
}

bool split_aligned(std::string_view row, std::string_view header, const Cells& titles, Cells& cells) {
    const Cells parts = parted_by_blanks(row, 2);
    cells = parts.size() == titles.size() ? parts : parted_by_blanks(row, 1);
    if (parts.size() == titles.size()) return true;
    const bool has_a_word_for_each = cells.size() == titles.size();
    const Cells by_words = std::exchange(cells, Cells(titles.size()));

    // Where cells are empty, the others begin or end where their titles do.
    std::size_t column = 0;
    for (const std::string_view part : parts) {
        const std::ptrdiff_t start = part.data() - row.data();
        // The index of a data frame has no title.
        if (start + std::ssize(part) < titles.front().data() - header.data()) continue;
        const auto is_aligned = [&](std::string_view title) {
            const std::ptrdiff_t from = title.data() - header.data();
            return from == start || from + std::ssize(title) == start + std::ssize(part);
        };
        while (column < titles.size() && !is_aligned(titles[column])) ++column;
        if (column == titles.size()) {
            cells = by_words;
            return has_a_word_for_each;
        }
        cells[column++] = part;
    }
    if (has_a_word_for_each && parts.size() == 1) cells = by_words;
    return has_a_word_for_each || parts.size() > 1;
}

bool is_rule(std::string_view line) {
    return line.find_first_not_of("-=+:| \t") == std::string_view::npos &&
           line.find_first_of("-=") != std::string_view::npos;
}

std::string cell_text(std::string_view cell) {
    return join(words(cell), " ");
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

bool is_numeric(std::string_view cell) {
    const Amount amount = amount_in(cell);
    return !amount.number.empty() && amount.after.empty();
}

}  // namespace backlash::readers
