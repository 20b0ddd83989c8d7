#include "stats/stalls.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace backlash::stats {
namespace {

/// The highest median of a point's window and those beside it, so that a step or a ramp is no stall.
Series local_levels(const Series& times, std::size_t first) {
    constexpr std::size_t window = 15;
    Series medians;
    for (std::size_t from = first; from < times.size(); from += window) {
        // The last window is a full one too.
        const std::size_t to = std::min(from + window, times.size());
        medians.push_back(median(slice(times, std::max(to, first + window) - window, to)));
    }
    Series levels(times.size());
    for (std::size_t point = first; point < times.size(); ++point) {
        const std::size_t own = (point - first) / window;
        levels[point] = std::max(
            {medians[own > 0 ? own - 1 : 0], medians[own], medians[std::min(own + 1, medians.size() - 1)]});
    }
    return levels;
}

/// By Mann and Kendall's test, which no size of a stall can sway.
bool keeps_rising(const Series& values, double chance) {
    double lead = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            lead += (values[i] > values[j] ? 1 : 0) - (values[i] < values[j] ? 1 : 0);
        }
    }
    const auto count = static_cast<double>(values.size());
    return lead >= critical_t(chance, HUGE_VAL) * std::sqrt(count * (count - 1) * (2 * count + 5) / 18);
}

}  // namespace

Trend find_trend_of_stalls(const Series& positions, const Series& inflation, double threshold,
                           double chance) {
    Trend sure = find_trend(positions, inflation, threshold, chance / 2);
    // Regular pauses fall into some blocks and not others, so a doubt needs them to have doubled.
    const std::size_t third = inflation.size() / 3;
    if (mean(slice(inflation, inflation.size() - third, inflation.size())) - 1 <
        2 * (mean(slice(inflation, 0, third)) - 1)) {
        sure.possible.reset();
    }
    if (sure.is_slowdown() || !keeps_rising(inflation, chance / 2)) return sure;
    Trend likely = guess_trend(positions, inflation, threshold);
    likely.ratio = {likely.ratio.ratio};
    return likely.is_slowdown() ? likely : sure;
}

Stalls find_stalls(const StepPoints& series, std::size_t first) {
    constexpr std::size_t fewest_blocks = 20;
    constexpr std::size_t most_blocks = 32;
    constexpr std::ptrdiff_t fewest_occasions = 8;  // blocks with a stall; fewer may be a burst or two
    constexpr std::size_t stalls_in_a_block = 3;
    const std::size_t count = series.typical.size();
    const Series levels = local_levels(series.typical, first);
    Stalls stalls;
    Series usual(count);
    Series lost(count);
    for (std::size_t point = first; point < count; ++point) {
        const double factor = series.peaks[point] / levels[point];
        if (factor >= least_stall) {
            stalls.points.push_back(point);
            lost[point] = std::max(series.means[point] - levels[point], 0.0) * series.steps[point];
            if (factor > stalls.longest_factor) {
                std::tie(stalls.longest, stalls.longest_factor) = std::pair(point, factor);
            }
        }
        usual[point] = series.means[point] * series.steps[point] - lost[point];
    }
    if (stalls.points.empty()) return stalls;
    stalls.share = mean(lost) / (mean(lost) + mean(usual));

    const std::size_t blocks =
        std::clamp(stalls.points.size() / stalls_in_a_block, fewest_blocks, most_blocks);
    Series done = slice(series.steps, first, count);
    std::partial_sum(done.begin(), done.end(), done.begin());
    for (std::size_t block = 1, from = first; block <= blocks; ++block) {
        const double reach = done.back() * static_cast<double>(block) / static_cast<double>(blocks);
        const std::size_t to =
            block == blocks
                ? count
                : first + static_cast<std::size_t>(std::ranges::upper_bound(done, reach) - done.begin());
        if (to <= from) continue;
        stalls.block_starts.push_back(from);
        stalls.inflation.push_back(1 + mean(slice(lost, from, to)) / mean(slice(usual, from, to)));
        from = to;
    }
    if (std::ranges::count_if(stalls.inflation, [](double factor) { return factor > 1; }) <
        fewest_occasions) {
        stalls.inflation.clear();
    }
    return stalls;
}

}  // namespace backlash::stats
