#include "readers/tables/shape_times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/figures.hpp"
#include "base/text.hpp"

namespace backlash::readers {
namespace {

/// Where there is no duration, a rate gives the time for one of whatever it counts.
void rates_to_times(std::vector<DraftColumn>& columns) {
    const auto is_duration = [](const DraftColumn& one) {
        return one.meaning.quantity == Quantity::duration;
    };
    if (std::ranges::any_of(columns, is_duration)) return;
    for (DraftColumn& column : columns) {
        if (column.meaning.quantity != Quantity::rate) continue;
        column.name = "1 / (" + column.name + ")";
        column.meaning.quantity = Quantity::duration;
        for (double& value : column.values) value = 1 / value;
    }
}

}  // namespace

void add_shapes(const std::vector<ShapeRow>& rows, std::vector<DraftColumn> columns, Reading& reading) {
    const bool has_passes =
        std::ranges::any_of(columns, [](const DraftColumn& one) { return pass_named(one.name).has_value(); });
    rates_to_times(columns);
    Named<const DraftColumn*> by_pass;
    std::vector<std::string> phrases;
    for (DraftColumn& column : columns) {
        const auto pass = has_passes ? pass_named(column.name) : "time";
        if (!pass || column.meaning.quantity != Quantity::duration || by_pass.contains(*pass)) continue;
        column.values.resize(rows.size(), missing);
        by_pass[*pass] = &column;
        phrases.push_back(fmt::format("'{}' is {}{}", column.name, pass::in_words(*pass),
                                      column.meaning.unit ? "" : ", taken to be in ms"));
    }
    std::unordered_map<std::string_view, std::size_t> known;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (const auto& [pass, column] : by_pass) {
            if (!std::isnormal(column->values[row]) || column->values[row] < 0) continue;
            const auto [place, is_new] = known.try_emplace(rows[row].id, reading.cases.size());
            if (is_new) reading.cases.push_back({.id = rows[row].id});
            reading.cases[place->second].passes[rows[row].pass.value_or(pass)].ms.push_back(
                column->values[row]);
        }
    }
    reading.source.readings.push_back(
        fmt::format("a table of {}: {}", counted(known.size(), "shape"), join(phrases, "; ")));
}

}  // namespace backlash::readers
