#include "readers/tables/table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"
#include "readers/tables/shape_names.hpp"

namespace backlash::readers {
namespace {

constexpr std::size_t most_shapes = 250'000;

bool is_summary(std::string_view cell) {
    return is_one_of(lowered(cell),
                     {"total", "totals", "total:", "grand total", "sum", "mean", "average", "geomean"});
}

/// For a cell that names a pass and nothing else, unlike the name of an operator.
std::optional<std::string> pass_in(std::string_view cell) {
    const auto meaning = meaning_of_name(cell);
    return meaning && !meaning->unit ? pass_named(cell) : std::nullopt;
}

bool is_text(std::string_view cell) {
    return !cell.empty() && is_letter(cell.front()) &&
           !is_one_of(lowered(cell), {"nan", "na", "n/a", "none", "null"});
}

std::optional<std::size_t> column_of_dates(const Cells& cells) {
    for (std::size_t column = 0; column < cells.size(); ++column) {
        if (const auto stamp = find_stamp(cells[column]); stamp && !stamp->date.empty()) return column;
    }
    return std::nullopt;
}

}  // namespace

void TableReader::offer_header(const Line& line) {
    if (has_ended_) return;
    is_live_ = line.seconds.has_value();
    if (rows() == 0) return finder_.offer(line);
    // The rows of another table must not run on into this one.
    has_ended_ = finder_.begins_another(line);
}

void TableReader::sort_titles() {
    step_ = epoch_ = std::nullopt;
    stamp_ = column_of_dates(cells_);
    measured_.clear();
    columns_.clear();
    for (std::size_t column = 0; column < titles().size(); ++column) {
        const std::string& title = titles()[column];
        if (column == stamp_) continue;
        if (finder_.is_wanted(column, title) || titles() == std::vector<std::string>{"column 1"}) {
            measured_.push_back(column);
        } else if (const auto axis = axis_named(title)) {
            std::optional<std::size_t>& count = axis == Axis::step ? step_ : epoch_;
            count = count.value_or(column);
        }
    }
}

void TableReader::add_work_columns() {
    for (std::size_t column = 0; column < titles().size(); ++column) {
        if (work_named(titles()[column]) && column != step_ && std::ranges::count(measured_, column) == 0) {
            measured_.push_back(column);
        }
    }
}

/// From the header and what may be the first row.
bool TableReader::choose_columns() {
    finder_.look_at(cells_);
    const std::optional<Builds>& builds = finder_.header().builds;
    sort_titles();
    std::optional<Meaning> of_all = builds ? builds->meaning : std::nullopt;
    // A title such as "Time (ms)" over the rows' names speaks for the other columns.
    if (!step_ && !epoch_ && measured_.size() > 1 && is_text(cells_[measured_.front()])) {
        of_all = meaning_of_name(titles()[measured_.front()]);
        measured_.erase(measured_.begin());
    }
    if ((step_ || epoch_) && !measured_.empty()) add_work_columns();
    long_format_ = LongFormat::of(finder_.header(), finder_);
    if (long_format_ || builds) measured_ = long_format_ ? long_format_->measured() : builds->columns;
    std::erase(measured_, stamp_);
    for (const std::size_t column : measured_) {
        std::optional<Meaning> own = meaning_of_name(titles()[column]);
        if (!own && !finder_.is_wanted(column, titles()[column])) own = work_named(titles()[column]);
        const bool is_enough = own && (own->unit || !of_all || of_all->quantity != own->quantity);
        columns_.emplace_back(titles()[column], is_enough ? own : of_all);
    }
    return !measured_.empty() || ((is_live_ || stamp_) && (step_ || epoch_));
}

bool TableReader::is_label(std::size_t column) const {
    const std::string& title = titles()[column];
    if (column == step_ || column == epoch_ || std::ranges::count(measured_, column) > 0 ||
        pass_named(title) ||
        is_one_of(lowered(title), {"note", "notes", "comment", "comments", "remark", "remarks"})) {
        return false;
    }
    if (title.empty() || meaning_of_name(title)) return is_text(cells_[column]) && !step_ && !epoch_;
    const double number = read_numeral(cells_[column]).as_count();
    return std::isnan(number) || (number == std::floor(number) && !is_never_timing(title));
}

void TableReader::choose_descriptors() {
    if (const auto& builds = finder_.header().builds) return void(descriptors_ = builds->names);
    for (std::size_t column = 0; column < titles().size() && !long_format_; ++column) {
        if (!is_label(column)) continue;
        labels_.follow(column, titles()[column]);
        if (step_ || epoch_ || !options_.columns.empty()) continue;
        descriptors_.push_back(column);
        if (!pass_ && pass_in(cells_[column])) pass_ = column;
    }
    if (is_profile() && !descriptors_.empty()) descriptors_.resize(1);  // its calls are no part of a name
    const auto has_pass = [&](std::string_view start) {
        return std::ranges::any_of(columns_, [&](const ValueColumn& column) {
            const auto pass = pass_named(column.name());
            return pass && pass->starts_with(start);
        });
    };
    const auto has_title = [&](const auto& holds) {
        return std::ranges::any_of(descriptors_, [&](std::size_t column) { return holds(titles()[column]); });
    };
    if (has_pass("")) pass_.reset();
    has_named_shapes_ = (has_pass(pass::fwd) && has_pass(pass::bwd)) || has_title(names_rows) ||
                        is_profile() || try_parse_case(shape_of_row().id);
    if (pass_ && descriptors_.size() == 1) is_by_pass_ = true;
    if (!has_named_shapes_ && !is_by_pass_ && !has_title(names_a_size)) descriptors_.clear();
}

/// Times that no step orders are times by shape if they are forward and backward ones, if their rows have
/// names, or if they sweep a size.
bool TableReader::is_by_shape() const {
    // Passes that come again and again are those of one step after another.
    constexpr std::size_t most_phases = 7;
    if (finder_.header().builds || (is_by_pass_ && rows() <= most_phases)) return true;
    return !descriptors_.empty() && (has_named_shapes_ ? !labels_.are_repeats() : labels_.are_a_sweep());
}

bool TableReader::is_profile() const {
    return finder_.header().column_titled({"action"}) && finder_.header().column_titled({"mean duration s"});
}

ShapeRow TableReader::shape_of_row() const {
    if (!descriptors_.empty() && titles()[descriptors_.front()] == "Action") {
        const std::string_view action = cells_[descriptors_.front()];
        const std::string_view hook = action.substr(action.rfind('.') + 1);
        if (hook == "training_step" || hook == "backward") {
            return {"step", hook == "backward" ? pass::bwd : pass::fwd};
        }
    }
    const auto pass = pass_ ? pass_in(cells_[*pass_]) : std::nullopt;
    Named<std::string> described;
    for (const std::size_t column : descriptors_) {
        if (!pass || column != pass_) described[titles()[column]] = cell_text(cells_[column]);
    }
    return {described.empty() ? "step" : name_of_shape(described), pass};
}

bool TableReader::read(const Line& line) {
    if (has_ended_) return false;
    if (!open_row_.empty()) return go_on_with_open_row(line);
    if (rows() == 0 && finder_.look_at(line)) return true;
    return !titles().empty() && read_text(line.text, line);
}

bool TableReader::read_text(std::string_view text, const Line& line) {
    if (!finder_.split(text, cells_)) {
        const bool is_in_table =
            rows() > 0 || (header_lines().back() + 1 == line.number && titles().size() > 1);
        if (!is_in_table || stray_quote_ > 0 || cells_.size() >= titles().size()) return false;
        open_row_.emplace_back(text, line.number);
        return true;
    }
    if (is_rule(text) || (!cells_.empty() && std::ranges::all_of(cells_, &std::string_view::empty))) {
        return rows() > 0 || titles().size() > 1;
    }
    while (cells_.size() > titles().size() && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() != titles().size()) return false;
    // In a log, any line may stand under something like a header, and few begin a cell with a number.
    const auto has_number = [](std::string_view cell) { return !amount_in(cell).number.empty(); };
    return (rows() > 0 || (std::ranges::any_of(cells_, has_number) && choose_columns())) && add_row(line);
}

bool TableReader::go_on_with_open_row(const Line& line) {
    constexpr std::size_t most_lines_in_a_row = 200;
    open_row_.emplace_back(line.text, line.number);
    if (contains(line.text, "\"")) {
        std::string row;
        for (const auto& [text, number] : open_row_) (row += text) += ' ';
        if (finder_.split(row, cells_)) {
            if (cells_.size() < titles().size()) {
                give_up_open_row();
                return true;
            }
            return read_text(row, {row, std::exchange(open_row_, {}).front().second, line.seconds});
        }
    }
    if (open_row_.size() > most_lines_in_a_row) give_up_open_row();
    return true;
}

/// A stray quote must not swallow the rows after it.
void TableReader::give_up_open_row() {
    const auto lines = std::exchange(open_row_, {});
    stray_quote_ = lines.front().second;
    for (const auto& [text, number] : lines) {
        // Without its quote, the first is a row like the others.
        std::string row = text;
        if (number == stray_quote_) std::erase(row, '"');
        read_text(row, {row, number});
    }
}

Place TableReader::place_of_row(const Line& line) {
    const auto count_in = [&](std::optional<std::size_t> column) {
        if (!column) return missing;
        const std::string_view cell = cells_[*column];
        // Nearly every count is plain, and then needs no reading with each decimal mark.
        const auto plain = to_integer(cell);
        return plain ? static_cast<double>(*plain) : read_numeral(cell.substr(0, cell.find('/'))).as_count();
    };
    const auto stamp = stamp_ ? find_stamp(cells_[*stamp_]) : std::nullopt;
    return {count_in(epoch_), count_in(step_), line.seconds.value_or(missing),
            stamp ? stamps_.seconds_at(*stamp) : missing};
}

bool TableReader::add_row(const Line& line) {
    const Place place = place_of_row(line);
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
    if (long_format_) long_format_->add_row(cells_);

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
    // Semicolons come from the spreadsheets in which a comma is the decimal mark, and a point parts
    // thousands.
    const bool has_semicolons = finder_.header().separator == ';' && titles().size() > 1;
    const std::string doubtful = column.ambiguous().value_or("");
    const auto by_separator =
        has_semicolons && contains(doubtful, ",") ? std::optional(DecimalMark::comma) : std::nullopt;
    for (const auto& mark : {options_.decimal, column.own_mark(), by_separator, vote_.winner()}) {
        if (mark) return *mark;
    }
    if (contains(doubtful, ",") || (contains(doubtful, ".") && has_semicolons)) {
        throw InputError(
            "'{}' in the column '{}' is ambiguous, and no other number shows which is the "
            "decimal mark; give --decimal point or --decimal comma",
            doubtful, column.name());
    }
    return DecimalMark::point;
}

void TableReader::finish_series_of(SeriesDraft draft, Reading& reading) {
    draft.places = std::move(places_);
    draft.stamp_resolution = stamps_.resolution();
    if (long_format_) {
        const Scalars scalars = long_format_->scalars_in(std::move(draft));
        scalars.finish("a table in long format", options_, reading);
        if (!reading.series.empty() || !reading.cases.empty() || is_live_) return;
        throw InputError("no metric is a timing; there are {}; name one with --column",
                         listed(scalars.tags()));
    }
    for (DraftColumn& column : draft.columns) read_as_unix_time(column);
    for (ReadSeries& part : finish_series(labels_.groups().part(std::move(draft)), options_)) {
        reading.add(std::move(part));
    }
    // TensorBoard's export does not say what its values are.
    const auto value = finder_.header().column_titled({"value"});
    if (!value || std::ranges::count(measured_, *value) > 0) return;
    reading.source.readings.push_back(
        fmt::format("'{0}' was not judged; if it is a timing, give --column {0}", titles()[*value]));
}

void TableReader::finish(Reading& reading) {
    if (!open_row_.empty()) give_up_open_row();
    for (const std::string& wanted : options_.columns) {
        if (long_format_ || to_integer(wanted) ||
            finder_.header().column_titled({join(name_words(wanted), " ")})) {
            continue;
        }
        throw InputError("there is no column '{}'; there are {}", wanted, listed(titles()));
    }
    SeriesDraft draft{"a table"};
    for (ValueColumn& column : columns_) {
        const DecimalMark mark = mark_for(column);
        draft.columns.push_back(std::move(column).resolve(mark));
    }
    if (finder_.header().builds) {
        add_builds(shapes_, std::move(draft.columns), reading);
    } else if (is_by_shape()) {
        add_shapes(shapes_, std::move(draft.columns), reading);
    } else {
        finish_series_of(std::move(draft), reading);
    }
    if (stray_quote_ > 0) {
        reading.source.readings.push_back(fmt::format("the quote in line {} is never closed", stray_quote_));
    }
    if (incomplete_rows_ == 0) return;
    reading.source.readings.push_back(
        fmt::format("in {}, from line {} on, a cell holds no number and was left out",
                    counted(incomplete_rows_, "row"), first_incomplete_));
}

}  // namespace backlash::readers
