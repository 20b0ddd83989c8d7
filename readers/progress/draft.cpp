#include "readers/progress/draft.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "readers/progress/clocks.hpp"
#include "stats/descriptive.hpp"

namespace backlash::readers {
namespace {

using Values = std::vector<double>;

bool is_same(double one, double other) {
    return one == other || (std::isnan(one) && std::isnan(other));
}

/// A count that some row lacks, or that never moves, is something else, such as the size of a batch.
bool counts_by(const std::vector<Place>& places, double Place::*count) {
    constexpr double largest = 1e15;
    const auto is_sound = [&](const Place& place) { return std::abs(place.*count) < largest; };
    const auto differs = [&](const Place& place) { return place.*count != places.front().*count; };
    return std::ranges::all_of(places, is_sound) && std::ranges::any_of(places, differs);
}

void put_oldest_first(SeriesDraft& draft, double Place::*count) {
    if (std::ranges::adjacent_find(draft.places, std::less_equal(), count) != draft.places.end()) return;
    std::ranges::reverse(draft.places);
    for (DraftColumn& column : draft.columns) std::ranges::reverse(column.values);
}

/// Loggers print a step twice, or once for each metric or rank. Gives how many rows went.
std::size_t drop_repeated_steps(SeriesDraft& draft) {
    std::size_t kept = 1;
    for (std::size_t row = 1; row < draft.places.size(); ++row) {
        const Place& last = draft.places[kept - 1];
        if (draft.places[row].step == last.step && is_same(draft.places[row].epoch, last.epoch)) continue;
        draft.places[kept] = draft.places[row];
        for (DraftColumn& column : draft.columns) column.values[kept] = column.values[row];
        ++kept;
    }
    const std::size_t dropped = draft.places.size() - kept;
    draft.places.resize(kept);
    for (DraftColumn& column : draft.columns) column.values.resize(kept);
    return dropped;
}

/// Counts on where the log's own count starts again.
void label_rows(LoggedSeries& series, const std::vector<Place>& places, double Place::*count) {
    double spacing = 1;
    for (std::size_t row = 0; row < places.size(); ++row) {
        if (row == 0) {
            series.labels.push_back(count != nullptr ? places[row].*count : 1);
            continue;
        }
        const double advance = count != nullptr ? places[row].*count - places[row - 1].*count : 1;
        if (advance > 0) spacing = advance;
        const double last = series.labels.back();
        series.labels.push_back(std::max(last + spacing, std::nextafter(last, HUGE_VAL)));
        const bool is_new_epoch = std::floor(places[row].epoch) > std::floor(places[row - 1].epoch);
        if (count != &Place::epoch && (advance < 0 || is_new_epoch)) {
            series.epoch_starts.push_back(series.labels.back());
        }
    }
    // With a row or two to an epoch, there is no course within one.
    if (series.epoch_starts.size() > places.size() / 3) series.epoch_starts.clear();
}

/// Of lines that arrived at once, only the last was written at that time.
DraftColumn arrival_clock(const std::vector<Place>& places) {
    constexpr double delay_ms = 5;
    DraftColumn clock{"time between lines", {Quantity::clock, 1000}, {}, delay_ms};
    for (std::size_t row = 0; row < places.size(); ++row) {
        const bool is_last = row + 1 == places.size() || places[row + 1].seconds > places[row].seconds;
        clock.values.push_back(is_last ? places[row].seconds * 1000 : missing);
    }
    return clock;
}

double known_quantile(Values values, double share) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    return values.empty() ? missing : stats::quantile(std::move(values), share);
}

LoggedColumn finish_column(DraftColumn draft, const Values& labels, const ReadOptions& options) {
    LoggedColumn column{draft.name, draft.meaning.quantity, pass_named(draft.name)};
    if (!column.is_timing()) {
        column.values = std::move(draft.values);
        return column;
    }
    if (options.quantity) column.quantity = *options.quantity;
    if (!options.quantity && column.quantity == Quantity::duration && is_clock(draft, labels)) {
        column.quantity = Quantity::clock;
        column.growth_if_duration = growth_if_duration(draft, labels);
    }
    // A rate's time is for one of whatever it counts, which need not be a step.
    column.is_in_ms = draft.meaning.unit && column.quantity != Quantity::rate;

    if (column.quantity == Quantity::clock) {
        fill_from_clock(column, draft, labels);
    } else {
        column.values = std::move(draft.values);
        for (double& value : column.values) value = value > 0 ? value : missing;
        column.rounding = draft.resolution / known_quantile(column.values, 0.1);
    }
    for (std::size_t row = 0; row < labels.size(); ++row) {
        double& value = column.values[row];
        if (column.quantity == Quantity::rate) value = 1 / value;
        if (draft.spans_steps) value = row > 0 ? value / (labels[row] - labels[row - 1]) : missing;
        if (!std::isnormal(value)) value = missing;
    }
    if (!std::isfinite(column.rounding)) column.rounding = 0;
    return column;
}

/// The analysis looks at medians of a long series and at its last points, so the record needs no more.
void thin(LoggedSeries& series) {
    constexpr std::size_t kept_whole = 4096;
    constexpr std::size_t most_groups = 8192;
    if (series.labels.size() <= kept_whole + most_groups) return;
    const auto older = static_cast<std::ptrdiff_t>(series.labels.size() - kept_whole);
    const auto width = older / static_cast<std::ptrdiff_t>(most_groups) + 1;
    const auto thin_one = [&](Values& values, double share) {
        if (values.empty()) return;
        Values thinned;
        for (std::ptrdiff_t from = 0; from < older; from += width) {
            thinned.push_back(known_quantile(
                {values.begin() + from, values.begin() + std::min(from + width, older)}, share));
        }
        thinned.insert(thinned.end(), values.begin() + older, values.end());
        values = std::move(thinned);
    };
    thin_one(series.labels, 0);
    thin_one(series.seconds, 0);
    for (LoggedColumn& column : series.columns) thin_one(column.values, 0.5);
    if (series.epoch_starts.size() > most_groups) series.epoch_starts.clear();
}

std::string column_in_words(const LoggedColumn& column) {
    constexpr std::array phrases{"a duration",
                                 "a rate, so lower is slower",
                                 "a cumulative clock, so its differences are judged",
                                 "an amount of denormals",
                                 "an amount of memory",
                                 "an amount of work"};
    return fmt::format("'{}' is {}", column.name, phrases.at(static_cast<std::size_t>(column.quantity)));
}

}  // namespace

std::optional<ReadSeries> finish_series(SeriesDraft draft, const ReadOptions& options) {
    if (draft.places.empty()) return std::nullopt;
    for (DraftColumn& column : draft.columns) column.values.resize(draft.places.size(), missing);

    LoggedSeries series{.axis = "row"};
    double Place::*count = nullptr;
    std::size_t repeated = 0;
    if (counts_by(draft.places, &Place::step)) {
        count = &Place::step;
        put_oldest_first(draft, count);
        repeated = drop_repeated_steps(draft);
    } else if (counts_by(draft.places, &Place::epoch) &&
               std::ranges::adjacent_find(draft.places, {}, &Place::epoch) == draft.places.end()) {
        count = &Place::epoch;
        put_oldest_first(draft, count);
    }
    if (count != nullptr) series.axis = count == &Place::step ? "step" : "epoch";
    label_rows(series, draft.places, count);

    const bool has_arrivals = !std::isnan(draft.places.front().seconds);
    const auto is_timing = [](const DraftColumn& column) {
        return column.meaning.quantity <= Quantity::clock;
    };
    if (has_arrivals && count != nullptr && std::ranges::none_of(draft.columns, is_timing)) {
        draft.columns.push_back(arrival_clock(draft.places));
    }
    for (std::size_t row = 0; has_arrivals && row < draft.places.size(); ++row) {
        series.seconds.push_back(draft.places[row].seconds);
    }

    std::vector<std::string> phrases;
    for (DraftColumn& unfinished : draft.columns) {
        LoggedColumn column = finish_column(std::move(unfinished), series.labels, options);
        if (std::ranges::all_of(column.values, [](double value) { return std::isnan(value); })) continue;
        phrases.push_back(column_in_words(column));
        series.columns.push_back(std::move(column));
    }
    if (std::ranges::none_of(series.columns, &LoggedColumn::is_timing)) return std::nullopt;
    if (repeated > 0) phrases.push_back(counted(repeated, "line") + " that repeat a step were left out");
    std::string reading =
        fmt::format("{}, with {} by {}: {}", draft.layout, counted(series.labels.size(), "point"),
                    series.axis, join(phrases, "; "));
    thin(series);
    return ReadSeries{std::move(series), std::move(reading)};
}

}  // namespace backlash::readers
