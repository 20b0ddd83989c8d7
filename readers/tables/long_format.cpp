#include "readers/tables/long_format.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace backlash::readers {

std::optional<LongFormat> LongFormat::of(const TableHeader& header, const HeaderFinder& finder) {
    const auto value = header.column_titled({"value", "metric value", "val"});
    const auto tag = header.column_titled({"metric", "metric name", "tag", "key", "variable", "name"});
    if (!value || !tag || finder.is_wanted(*value, header.titles[*value]) ||
        std::ranges::none_of(header.titles,
                             [](const std::string& title) { return axis_named(title).has_value(); })) {
        return std::nullopt;
    }
    LongFormat format;
    format.measured_ = {*value};
    format.tag_columns_ = {*tag};
    if (const auto clock = header.column_titled({"wall time", "timestamp", "time"})) {
        format.measured_.push_back(*clock);
    }
    if (const auto unit = header.column_titled({"unit", "units"})) format.tag_columns_.push_back(*unit);
    for (std::size_t column = 0; column < header.titles.size(); ++column) {
        const std::string& title = header.titles[column];
        if (!names_a_replica(title) &&
            !is_one_of(join(name_words(title), " "),
                       {"run name", "run uuid", "dir name", "split", "phase", "mode"})) {
            continue;
        }
        format.run_columns_.push_back(column);
        format.run_titles_.push_back(title);
    }
    return format;
}

void LongFormat::add_row(const Cells& cells) {
    std::string run;
    for (std::size_t i = 0; i < run_columns_.size(); ++i) {
        const std::string_view cell = cells[run_columns_[i]];
        run.append(i > 0 ? ", " : "").append(is_numeric(cell) ? run_titles_[i] + " " : "").append(cell);
    }
    std::string tag;
    for (const std::size_t column : tag_columns_) {
        tag.append(tag.empty() || cells[column].empty() ? "" : " ").append(cells[column]);
    }
    rows_.push_back(numbers_.try_emplace({std::move(run), std::move(tag)}, numbers_.size()).first->second);
}

Scalars LongFormat::scalars_in(SeriesDraft draft) const {
    std::vector<const std::pair<std::string, std::string>*> names(numbers_.size());
    for (const auto& [name, number] : numbers_) names[number] = &name;
    for (DraftColumn& column : draft.columns) column.values.resize(rows_.size(), missing);
    const bool has_clock = draft.columns.size() > 1 && read_as_unix_time(draft.columns.back());
    Scalars scalars;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        const auto& [run, tag] = *names[rows_[row]];
        const Place& place = draft.places[row];
        scalars.add(run, tag, {place.epoch, place.step}, draft.columns.front().values[row],
                    has_clock ? draft.columns.back().values[row] : 1000 * place.stamp);
    }
    return scalars;
}

}  // namespace backlash::readers
