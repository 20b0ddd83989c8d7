#include "readers/tables/table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"
#include "readers/tables/shape_names.hpp"

namespace backlash::readers {
namespace {

constexpr std::size_t most_header_offers = 20'000;
constexpr std::size_t most_shapes = 250'000;

bool is_numeric(std::string_view cell) {
    const Amount amount = amount_in(cell);
    return !amount.number.empty() && amount.after.empty();
}

bool is_summary(std::string_view cell) {
    return is_one_of(lowered(cell),
                     {"total", "totals", "total:", "grand total", "sum", "mean", "average", "geomean"});
}

}  // namespace

TableReader::Header TableReader::header_from(std::string_view text) {
    Header best;
    Cells cells;
    for (const char separator : {';', '\t', ',', '|'}) {
        if (!split_row(text, separator, cells)) continue;
        while (!cells.empty() && cells.back().empty()) cells.pop_back();
        if (cells.size() <= best.titles.size()) continue;
        best = {.separator = separator};
        for (const std::string_view cell : cells) best.titles.push_back(cell_text(cell));
    }
    return best;
}

bool TableReader::is_wanted(std::size_t column, const std::string& title) const {
    if (options_.columns.empty()) return !axis_named(title) && meaning_of_name(title);
    return std::ranges::any_of(options_.columns, [&](const std::string& wanted) {
        return name_words(wanted) == name_words(title) || wanted == std::to_string(column + 1);
    });
}

bool TableReader::is_promising(const Header& header) const {
    for (std::size_t column = 0; column < header.titles.size(); ++column) {
        const std::string& title = header.titles[column];
        if (is_wanted(column, title) || (axis_named(title) && header.titles.size() > 1)) return true;
    }
    return false;
}

bool TableReader::take_as_units(const Header& row, std::int64_t line) {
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

void TableReader::offer_header(const Line& line) {
    if (++offers_ > most_header_offers || has_ended_) return;
    is_live_ = line.seconds.has_value();
    Header offered = header_from(line.text);
    if (offered.titles.empty() || std::ranges::any_of(offered.titles, is_numeric)) return;
    offered.lines = {line.number};
    if (rows() > 0) {
        // The rows of another table must not run on into this one.
        has_ended_ = offered.titles.size() > 1 && is_promising(offered) && offered.titles != header_.titles;
    } else if (!take_as_units(offered, line.number)) {
        plain_header_ = offered;
        if (is_promising(offered)) header_ = std::move(offered);
    }
}

void TableReader::try_line_before_as_header(const Line& line) {
    // Further down, it is more likely prose with a comma.
    constexpr std::size_t most_lines_above_table = 6;
    Header header = std::exchange(plain_header_, {});
    // Only the first row tells columns that blanks part from one column whose title has several words.
    const std::vector<std::string> by_blanks = words(line.text);
    if (header.titles.size() == 1 && by_blanks.size() > 1 &&
        words(header.titles[0]).size() == by_blanks.size() && std::ranges::all_of(by_blanks, is_numeric)) {
        header = {words(header.titles[0]), ' ', header.lines};
        if (is_promising(header)) header_ = header;
    }
    if (header.titles.size() > std::max<std::size_t>(unused_titles_.size(), 1) &&
        split_row(line.text, header.separator, cells_) && cells_.size() >= header.titles.size() &&
        std::ranges::any_of(cells_, is_numeric) && offers_ <= most_lines_above_table) {
        unused_titles_ = header.titles;
    }
}

/// A table without a header has its columns go by their numbers.
bool TableReader::begin(const Line& line) {
    // The bare numbers that a job prints may be anything, but those of a file were given for their times.
    if (offers_ == 0 && line.number == 1 && (!line.seconds || !options_.columns.empty())) {
        const Header numbers = header_from(line.text);
        if (numbers.titles.empty() || !std::ranges::all_of(numbers.titles, is_numeric)) return false;
        header_.separator = numbers.separator;
        while (header_.titles.size() < numbers.titles.size()) {
            header_.titles.push_back(fmt::format("column {}", header_.titles.size() + 1));
        }
        header_.lines = {0};
        unused_titles_ = header_.titles;
    }
    if (header_.titles.empty() || offers_ > most_header_offers) return false;
    step_ = epoch_ = std::nullopt;
    measured_.clear();
    columns_.clear();
    for (std::size_t column = 0; column < header_.titles.size(); ++column) {
        const std::string& title = header_.titles[column];
        if (is_wanted(column, title) || header_.titles == std::vector<std::string>{"column 1"}) {
            measured_.push_back(column);
            columns_.emplace_back(title, meaning_of_name(title));
        } else if (const auto axis = axis_named(title)) {
            std::optional<std::size_t>& count = axis == Axis::step ? step_ : epoch_;
            count = count.value_or(column);
        }
    }
    return !measured_.empty() || (is_live_ && (step_ || epoch_));
}

void TableReader::choose_descriptors() {
    for (std::size_t column = 0; column < header_.titles.size(); ++column) {
        const std::string& title = header_.titles[column];
        const double number = read_numeral(cells_[column]).as_count();
        const bool describes =
            std::isnan(number) || (number == std::floor(number) && !is_never_timing(title));
        if (!describes || title.empty() || meaning_of_name(title) || pass_named(title) || column == step_ ||
            column == epoch_ || std::ranges::count(measured_, column) > 0) {
            continue;
        }
        labels_.follow(column, title);
        if (!step_ && !epoch_ && options_.columns.empty()) descriptors_.push_back(column);
    }
    const auto has_pass = [&](std::string_view start) {
        return std::ranges::any_of(columns_, [&](const ValueColumn& column) {
            return pass_named(column.name()).value_or("").starts_with(start);
        });
    };
    const auto has_title = [&](bool (*holds)(const std::string&)) {
        return std::ranges::any_of(descriptors_,
                                   [&](std::size_t column) { return holds(header_.titles[column]); });
    };
    has_named_shapes_ = (has_pass(pass::fwd) && has_pass(pass::bwd)) || has_title(names_rows) ||
                        try_parse_case(shape_of_row());
    if (!has_named_shapes_ && !has_title(names_a_size)) descriptors_.clear();
}

/// Times that no step orders are times by shape if they are forward and backward ones, if their rows have
/// names, or if they sweep a size.
bool TableReader::is_by_shape() const {
    return !descriptors_.empty() && (has_named_shapes_ ? !labels_.are_repeats() : labels_.are_a_sweep());
}

std::string TableReader::shape_of_row() const {
    Named<std::string> described;
    for (const std::size_t column : descriptors_) {
        described[header_.titles[column]] = cell_text(cells_[column]);
    }
    return name_of_shape(described);
}

bool TableReader::read(const Line& line) {
    if (has_ended_) return false;
    if (rows() == 0) {
        if (!plain_header_.titles.empty()) try_line_before_as_header(line);
        if (!begin(line)) return false;
    }
    const std::string text = open_row_.empty() ? "" : std::exchange(open_row_, {}).append(line.text);
    const std::string_view row = text.empty() ? line.text : text;
    if (!split_row(row, header_.separator, cells_)) {
        // A cell can go on in the next line, but a stray quote must not swallow the table.
        constexpr std::size_t longest_open_row = 400;
        if (rows() > 0 && row.size() < longest_open_row) open_row_ = std::string(row) + " ";
        return !open_row_.empty();
    }
    if (std::ranges::all_of(cells_, [](std::string_view cell) {
            return cell.find_first_not_of("-:") == std::string_view::npos;
        })) {
        return true;  // an empty row, or a rule
    }
    while (cells_.size() > header_.titles.size() && cells_.back().empty()) cells_.pop_back();
    return cells_.size() == header_.titles.size() && add_row(line);
}

bool TableReader::add_row(const Line& line) {
    const auto count_in = [&](std::optional<std::size_t> column) {
        return column ? read_numeral(cells_[*column].substr(0, cells_[*column].find('/'))).as_count()
                      : missing;
    };
    const Place place{count_in(epoch_), count_in(step_), line.seconds.value_or(missing)};
    if (((step_ || epoch_) && std::isnan(place.step) && std::isnan(place.epoch)) ||
        (!cells_.front().empty() && is_letter(cells_.front().front()) && is_summary(cells_.front()))) {
        return false;
    }
    std::size_t values = 0;
    for (std::size_t i = 0; i < measured_.size(); ++i) {
        const Amount amount = amount_in(cells_[measured_[i]]);
        if (columns_[i].add(rows(), amount.number, amount.after)) ++values;
    }
    if (values == 0 && !measured_.empty()) return false;
    if (values < measured_.size() && incomplete_rows_++ == 0) first_incomplete_ = line.number;
    if (rows() == 0) choose_descriptors();
    places_.push_back(place);
    labels_.add_row(cells_);

    constexpr std::size_t voting_rows = 200;
    for (std::size_t column = 0; rows() <= voting_rows && column < cells_.size(); ++column) {
        vote_.hear(read_numeral(cells_[column]));
    }
    if (rows() > most_shapes && !descriptors_.empty()) {
        if (is_by_shape()) throw InputError("the table has more than {} shapes; split it", most_shapes);
        descriptors_.clear();
    }
    if (!descriptors_.empty()) shapes_.push_back(shape_of_row());
    return true;
}

DecimalMark TableReader::mark_for(const ValueColumn& column) const {
    for (const auto& mark : {options_.decimal, column.own_mark(), vote_.winner()}) {
        if (mark) return *mark;
    }
    // Semicolons come from the spreadsheets in which a point parts thousands.
    const std::string doubtful = column.ambiguous().value_or("");
    if (contains(doubtful, ",") ||
        (contains(doubtful, ".") && header_.separator == ';' && header_.titles.size() > 1)) {
        throw InputError(
            "'{}' in the column '{}' is ambiguous, and no other number shows which is the "
            "decimal mark; give --decimal point or --decimal comma",
            doubtful, column.name());
    }
    return DecimalMark::point;
}

void TableReader::finish_shapes(std::vector<DraftColumn> columns, Reading& reading) {
    const bool has_passes =
        std::ranges::any_of(columns, [](const DraftColumn& one) { return pass_named(one.name).has_value(); });
    Named<const DraftColumn*> by_pass;
    std::vector<std::string> phrases;
    for (DraftColumn& column : columns) {
        const auto pass = has_passes ? pass_named(column.name) : "time";
        if (!pass || column.meaning.quantity != Quantity::duration || by_pass.contains(*pass)) continue;
        column.values.resize(rows(), missing);
        by_pass[*pass] = &column;
        phrases.push_back(fmt::format("'{}' is {}{}", column.name, pass::in_words(*pass),
                                      column.meaning.unit ? "" : ", taken to be in ms"));
    }
    std::map<std::string, std::size_t> known;
    for (std::size_t row = 0; row < rows(); ++row) {
        for (const auto& [pass, column] : by_pass) {
            if (!std::isnormal(column->values[row]) || column->values[row] < 0) continue;
            const auto [place, is_new] = known.try_emplace(shapes_[row], reading.cases.size());
            if (is_new) reading.cases.push_back({.id = shapes_[row]});
            reading.cases[place->second].passes[pass].ms.push_back(column->values[row]);
        }
    }
    reading.source.readings.push_back(
        fmt::format("a table of {}: {}", counted(known.size(), "shape"), join(phrases, "; ")));
}

void TableReader::finish(Reading& reading) {
    for (const std::string& wanted : options_.columns) {
        const auto is_it = [&](const std::string& title) { return name_words(title) == name_words(wanted); };
        if (to_integer(wanted) || std::ranges::any_of(header_.titles, is_it)) continue;
        throw InputError("there is no column '{}'; there are {}", wanted, listed(header_.titles));
    }
    SeriesDraft draft{"a table"};
    for (ValueColumn& column : columns_) {
        const DecimalMark mark = mark_for(column);
        draft.columns.push_back(std::move(column).resolve(mark));
    }
    if (is_by_shape()) {
        finish_shapes(std::move(draft.columns), reading);
    } else {
        draft.places = std::move(places_);
        for (SeriesDraft& part : labels_.groups().part(std::move(draft))) {
            reading.add(finish_series(std::move(part), options_));
        }
    }
    if (incomplete_rows_ == 0) return;
    reading.source.readings.push_back(
        fmt::format("in {}, from line {} on, a cell holds no number and was left out",
                    counted(incomplete_rows_, "row"), first_incomplete_));
}

}  // namespace backlash::readers
