#include "readers/tables/header_finder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace backlash::readers {
namespace {

constexpr std::size_t most_header_offers = 20'000;

std::vector<std::string> texts_of(const Cells& cells) {
    std::vector<std::string> texts;
    texts.reserve(cells.size());
    for (const std::string_view cell : cells) texts.push_back(cell_text(cell));
    return texts;
}

}  // namespace

std::optional<std::size_t> TableHeader::column_titled(const std::vector<std::string>& choices) const {
    for (const std::string& choice : choices) {
        for (std::size_t column = 0; column < titles.size(); ++column) {
            if (join(name_words(titles[column]), " ") == choice) return column;
        }
    }
    return std::nullopt;
}

TableHeader HeaderFinder::header_from(std::string_view text) {
    TableHeader header{.separator = splitter_.separator_in(text)};
    Cells cells;
    if (!splitter_.split(text, header.separator, cells)) return {};
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    header.titles = texts_of(cells);
    return header;
}

bool HeaderFinder::is_wanted(std::size_t column, const std::string& title) const {
    // Weights & Biases puts a band beside each column that it exports.
    const bool is_band = title.ends_with("__MIN") || title.ends_with("__MAX");
    if (options_.columns.empty()) return !is_band && !axis_named(title) && meaning_of_name(title);
    return std::ranges::any_of(options_.columns, [&](const std::string& wanted) {
        return name_words(wanted) == name_words(title) || wanted == std::to_string(column + 1);
    });
}

bool HeaderFinder::is_promising(const TableHeader& header) const {
    for (std::size_t column = 0; column < header.titles.size(); ++column) {
        const std::string& title = header.titles[column];
        if (is_wanted(column, title) || (axis_named(title) && header.titles.size() > 1)) return true;
    }
    return false;
}

bool HeaderFinder::take_as_units(const TableHeader& row, std::int64_t line) {
    const auto is_unit = [](const std::string& cell) {
        return meaning_of_unit(cell) && words(cell).size() == 1;
    };
    const auto is_title = [&](const std::string& cell) { return !is_unit(cell) && meaning_of_name(cell); };
    if (header_.titles.size() < std::max<std::size_t>(row.titles.size(), 2) ||
        header_.lines.back() + 1 != line || std::ranges::none_of(row.titles, is_unit) ||
        std::ranges::any_of(row.titles, is_title)) {
        return false;
    }
    for (std::size_t column = 0; column < row.titles.size(); ++column) {
        std::string& title = header_.titles[column];
        const auto own = meaning_of_name(title);
        if (is_unit(row.titles[column]) && own && !own->unit) title += " " + row.titles[column];
    }
    header_.lines.push_back(line);
    return true;
}

void HeaderFinder::offer(const Line& line) {
    constexpr std::size_t longest_header = 2000;
    if (is_rule(line.text)) return;
    if (++offers_ > most_header_offers) return void(header_ = candidate_ = {});
    const std::string begun = std::exchange(open_text_, {});
    const bool goes_on = !begun.empty() && begun.size() < longest_header && contains(line.text, "\"");
    const std::string text = (goes_on ? begun + " " : "").append(line.text);
    if (std::ranges::count(text, '"') % 2 == 1) open_text_ = text;

    TableHeader offered = header_from(text);
    if (offered.titles.empty() || std::ranges::any_of(offered.titles, is_numeric)) return;
    offered.lines = {line.number};
    if (goes_on) offered.lines.insert(offered.lines.begin(), line.number - 1);
    if (take_as_units(offered, line.number)) return;
    candidate_ = offered;
    candidate_text_ = text;
    if (is_promising(offered)) header_ = std::move(offered);
}

bool HeaderFinder::begins_another(const Line& line) {
    if (++offers_ > most_header_offers) return false;
    TableHeader other = header_from(line.text);
    if (header_.separator == ' ' && other.titles.size() == 1) {
        other.titles = texts_of(parted_by_blanks(line.text, 2));
        // A message may have a wide gap too, but hardly as many as the table.
        if (other.titles.size() < header_.titles.size()) return false;
    }
    return other.titles.size() > 1 && std::ranges::none_of(other.titles, is_numeric) &&
           other.titles != header_.titles && is_promising(other);
}

/// Above Markdown's rule, even numbers are titles, as those of versions are.
bool HeaderFinder::take_rule(const Line& line) {
    const std::string barred = std::exchange(barred_text_, {});
    const bool has_columns = words(line.text, "|+ ").size() > 1;
    if (candidate_.titles.empty() && !barred.empty() && has_columns) {
        candidate_ = header_from(barred);
        candidate_.lines = {0};
    }
    candidate_.is_ruled = !candidate_.titles.empty();
    return candidate_.is_ruled && has_columns;
}

/// Only the first row tells columns that blanks part from one column whose title has several words.
void HeaderFinder::try_aligned(TableHeader& header, std::string_view row) {
    const Cells by_words = parted_by_blanks(row, 1);
    Cells titles = parted_by_blanks(candidate_text_, 1);
    const bool are_words = titles.size() > 1 && titles.size() == by_words.size() &&
                           !axis_named(by_words.front()) &&
                           std::all_of(by_words.begin() + 1, by_words.end(), is_numeric);
    if (!are_words) titles = parted_by_blanks(candidate_text_, 2);
    Cells cells;
    if (titles.size() < 2 || !split_aligned(row, candidate_text_, titles, cells) ||
        std::ranges::all_of(cells, [](std::string_view cell) { return amount_in(cell).number.empty(); }) ||
        std::ranges::any_of(titles, is_numeric)) {
        return;
    }
    header.titles = texts_of(titles);
    header.separator = ' ';
    if (options_.columns.empty()) header.builds = builds_in(header.titles, header.is_ruled, cells);
    if (!is_promising(header) && !header.builds) return;
    header_ = header;
    aligned_text_ = candidate_text_;
    aligned_titles_ = parted_by_blanks(aligned_text_, are_words ? 1 : 2);
}

void HeaderFinder::try_candidate(const Line& line) {
    // Further down, it is more likely prose with a comma.
    constexpr std::size_t most_lines_above_table = 6;
    TableHeader header = std::exchange(candidate_, {});
    if (header.titles.size() == 1) try_aligned(header, line.text);
    Cells cells;
    if (header.titles.size() < 2 || !splitter_.split(line.text, header.separator, cells) ||
        cells.size() < header.titles.size()) {
        return;
    }
    if (header.titles.size() > unused_titles_.size() && std::ranges::any_of(cells, is_numeric) &&
        offers_ <= most_lines_above_table) {
        unused_titles_ = header.titles;
    }
    if (header.separator == ' ' || !options_.columns.empty()) return;
    header.builds = builds_in(header.titles, header.is_ruled, cells);
    if (header.builds) header_ = std::move(header);
}

/// A table without a header has its columns go by their numbers.
void HeaderFinder::number_columns(const Line& line) {
    const TableHeader numbers = header_from(line.text);
    if (numbers.titles.empty() || !std::ranges::all_of(numbers.titles, is_numeric)) return;
    header_ = {.separator = numbers.separator, .lines = {0}};
    while (header_.titles.size() < numbers.titles.size()) {
        header_.titles.push_back(fmt::format("column {}", header_.titles.size() + 1));
    }
    unused_titles_ = header_.titles;
}

bool HeaderFinder::look_at(const Line& line) {
    if (offers_ > most_header_offers) return false;
    if (is_rule(line.text)) return take_rule(line);
    barred_text_ = line.text.starts_with('|') ? line.text : "";
    if (!candidate_.titles.empty()) try_candidate(line);
    // The bare numbers that a job prints may be anything, but those of a file were given for their times.
    if (offers_ == 0 && line.number == 1 && (!line.seconds || !options_.columns.empty())) {
        number_columns(line);
    }
    return false;
}

void HeaderFinder::look_at(const Cells& first_row) {
    if (!header_.builds && options_.columns.empty()) {
        header_.builds = builds_in(header_.titles, header_.is_ruled, first_row);
    }
}

bool HeaderFinder::split(std::string_view row, Cells& cells) {
    if (header_.separator != ' ') return splitter_.split(row, header_.separator, cells);
    if (!split_aligned(row, aligned_text_, aligned_titles_, cells)) cells.clear();
    return true;
}

}  // namespace backlash::readers
