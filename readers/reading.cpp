#include "readers/reading.hpp"

#include <fmt/core.h>

#include "readers/progress/passes.hpp"

namespace backlash::readers {

void Reading::add(std::optional<ReadSeries> read) {
    if (!read) return;
    PassTimes passes;
    for (const LoggedColumn& column : read->series.columns) {
        const auto pass = passes_named(column.name);
        if (!pass || !column.is_timing() || column.quantity == Quantity::rate) continue;
        passes.add(layer_named(column.name), *pass, column.values, column.is_in_ms);
    }
    for (LoggedCase& layer : passes.take_pairs(read->reading)) cases.push_back(std::move(layer));
    series.push_back(std::move(read->series));

    constexpr std::size_t most_described = 3;
    if (read->part.empty() || read->layout != parts.layout) parts = {read->layout};
    if (++parts.count <= most_described) {
        source.readings.push_back(std::move(read->reading));
    } else {
        if (parts.count == most_described + 1) source.readings.emplace_back();
        source.readings.back() =
            fmt::format("{} more of that layout, up to {}", parts.count - most_described, read->part);
    }
    for (ReadSeries& run : read->later_runs) add(std::move(run));
}

}  // namespace backlash::readers
