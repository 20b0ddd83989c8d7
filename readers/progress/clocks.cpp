#include "readers/progress/clocks.hpp"

#include <algorithm>
#include <utility>

#include "stats/descriptive.hpp"

namespace backlash::readers {
namespace {

/// Up to the next change of a clock that is too coarse for its rows.
std::vector<Interval> ticks_in(const std::vector<Interval>& intervals) {
    std::vector<Interval> ticks;
    double waiting = 0;
    bool is_in_phase = false;
    double resolution = 0;
    for (const Interval& interval : intervals) {
        if (interval.is_cut()) {
            waiting = 0;
            is_in_phase = false;
        } else if (interval.rise() == 0) {
            waiting += interval.steps;
        } else {
            // The rows before the first change are only the end of a second.
            if (is_in_phase || waiting == 0 || interval.from == 0) {
                ticks.emplace_back(interval).steps += waiting;
            }
            waiting = 0;
            is_in_phase = resolution == 0 || interval.resolution == resolution;
            resolution = interval.resolution;
        }
    }
    return ticks;
}

double median_pace(const std::vector<Interval>& intervals, std::size_t from, std::size_t to) {
    Series paces;
    for (std::size_t i = from; i < std::min(to, intervals.size()); ++i) {
        if (!intervals[i].is_cut()) paces.push_back(intervals[i].pace());
    }
    return paces.empty() ? missing : stats::median(std::move(paces));
}

/// The ticks that took far longer than those around them, as for an evaluation. Where many do, that is the
/// pace.
std::vector<bool> pauses_in(const std::vector<Interval>& ticks) {
    constexpr std::size_t reach = 4;
    constexpr double least_factor = 1.5;
    std::vector<bool> pauses(ticks.size());
    for (std::size_t i = 0; i < ticks.size(); ++i) {
        const std::size_t to = std::min(std::max(i, reach) + reach + 1, ticks.size());
        const double usual = median_pace(ticks, to - std::min(to, 2 * reach + 1), to) * ticks[i].steps;
        pauses[i] = ticks[i].rise() > least_factor * usual + ticks[i].resolution;
    }
    if (std::count(pauses.begin(), pauses.end(), true) > std::ssize(ticks) / 8) {
        pauses.assign(ticks.size(), false);
    }
    return pauses;
}

std::size_t fill_pools(Series& values, const std::vector<Interval>& ticks, const auto& length_at) {
    const std::vector<bool> pauses = pauses_in(ticks);
    const auto first =
        static_cast<std::size_t>(std::find(pauses.begin(), pauses.end(), false) - pauses.begin());
    const auto end =
        static_cast<std::size_t>(pauses.rend() - std::find(pauses.rbegin(), pauses.rend(), false));
    std::size_t left_out = 0;
    double time = 0;
    double steps = 0;
    for (std::size_t i = 0; i < ticks.size(); ++i) {
        if (i < first || i >= end) {  // a warm-up, or a slow end
            values[ticks[i].row] = ticks[i].pace();
        } else if (pauses[i]) {
            ++left_out;
        } else {
            time += ticks[i].rise();
            steps += ticks[i].steps;
            if (time < length_at(ticks[i])) continue;
            values[ticks[i].row] = std::exchange(time, 0) / std::exchange(steps, 0);
        }
    }
    return left_out;
}

}  // namespace

std::vector<Interval> intervals_of(const DraftColumn& clock, const std::vector<double>& steps) {
    std::vector<Interval> intervals;
    Interval next{.from = missing};
    for (std::size_t row = 0; row < clock.values.size(); ++row) {
        const double time = clock.values[row];
        next.steps += steps[row];
        if (!std::isfinite(time)) continue;
        if (!std::isnan(next.from)) {
            intervals.push_back({row, next.steps, next.from, time, clock.resolution_at(time)});
        }
        next = {.from = time};
    }
    return intervals;
}

double pool_length(double error, double total) {
    constexpr double errors_in_a_pool = 20;
    constexpr double fewest_pools = 16;
    return std::min(errors_in_a_pool * error, total / fewest_pools);
}

double head_start(const std::vector<Interval>& intervals, const std::vector<double>& steps) {
    constexpr std::size_t early = 5;
    const double pace = median_pace(intervals, 0, early);
    // A count from 0 is one behind.
    const double from_one = intervals.front().from / (pace * steps.front());
    const double from_zero = intervals.front().from / (pace * (steps.front() + 1));
    return std::abs(from_one - 1) < std::abs(from_zero - 1) ? from_one : from_zero;
}

std::size_t fill_from_clock(LoggedColumn& column, const DraftColumn& clock,
                            const std::vector<double>& steps) {
    column.values.assign(steps.size(), missing);
    const std::vector<Interval> intervals = intervals_of(clock, steps);
    std::vector<Interval> ticks = ticks_in(intervals);
    if (ticks.empty()) return 0;
    double total = 0;
    for (const Interval& tick : ticks) total += tick.rise();
    const double between_rows = total / static_cast<double>(intervals.size());

    // A pool ends on the first row after a tick, so dense rows make up for a coarse clock.
    const auto error_at = [&](const Interval& tick) { return std::min(tick.resolution, between_rows); };
    const auto pool_at = [&](const Interval& tick) { return pool_length(error_at(tick), total); };
    const auto short_ticks =
        std::ranges::count_if(ticks, [&](const Interval& tick) { return tick.rise() < pool_at(tick); });
    const bool is_pooled = 4 * short_ticks >= std::ssize(ticks);
    // The very last values may only have lost their zeros.
    const Interval& late = intervals[(intervals.size() - 1) * 9 / 10];
    column.rounding = error_at(late) / std::max({pool_at(late), between_rows, late.resolution});

    const double lead = head_start(intervals, steps);
    if (clock.values.front() > 0 && steps.front() <= intervals.front().steps && lead >= 0.5 && lead <= 2) {
        ticks.insert(ticks.begin(),
                     {0, std::max(steps.front(), 1.0), 0, clock.values.front(), clock.resolution});
    }
    if (is_pooled) return fill_pools(column.values, ticks, pool_at);
    for (const Interval& tick : ticks) column.values[tick.row] = tick.pace();
    return 0;
}

std::optional<DraftColumn> wall_clock(const SeriesDraft& draft) {
    const std::vector<Place>& places = draft.places;
    const bool has_stamps =
        std::ranges::any_of(places, [](const Place& place) { return !std::isnan(place.stamp); });
    if (!has_stamps && std::isnan(places.front().seconds)) return std::nullopt;
    // A line takes about this long to be written out and stamped.
    constexpr double delay_ms = 5;
    DraftColumn clock{"time between lines", {Quantity::clock, 1000}, {}, delay_ms};
    if (has_stamps) clock.resolution = std::max(delay_ms, 1000 * draft.stamp_resolution);
    for (const Place& place : places) {
        clock.values.push_back(1000 * (has_stamps ? place.stamp : place.seconds));
    }
    if (clock.resolution > delay_ms) return clock;

    // Buffered output comes in lumps, of which only the last line was written at that time.
    const double usual = (clock.values.back() - clock.values.front()) / static_cast<double>(places.size());
    const double at_once = usual > 0 ? std::min(delay_ms, usual / 20) : 0;
    for (std::size_t row = 1; row < places.size(); ++row) {
        if (std::abs(clock.values[row] - clock.values[row - 1]) <= at_once) clock.values[row - 1] = missing;
    }
    return clock;
}

}  // namespace backlash::readers
