#include "stats/slow_end.hpp"

#include <algorithm>
#include <cmath>

#include "stats/change_points.hpp"
#include "stats/intervals.hpp"
#include "stats/noise.hpp"

namespace backlash::stats {
namespace {

/// The level of the points before a place.
double level_before(const Series& residuals, std::size_t place, std::size_t points) {
    constexpr std::size_t fewest_looked_at = 8;
    return median(slice(residuals, place - std::min(place, std::max(2 * points, fewest_looked_at)), place));
}

/// Of so many points over those before them. One or two are as slow as the faster, so that a pause is no
/// level.
double jump_at(const Series& residuals, std::size_t place, std::size_t points) {
    const Series window = slice(residuals, place, place + points);
    return (points < shortest_level ? std::ranges::min(window) : median(window)) -
           level_before(residuals, place, points);
}

std::optional<SlowEnd> end_of_length(const Series& residuals, std::size_t points, double least,
                                     double chance) {
    constexpr double about_as_slow = 2.0 / 3;
    constexpr double common = 0.05;  // the share of the windows at which a slow one is no news
    if (residuals.size() <= points) return std::nullopt;
    const std::size_t onset = residuals.size() - points;
    const bool is_few = points < shortest_level;
    const double jump = jump_at(residuals, onset, points);
    if (jump < std::max(least, is_few ? far_beyond_noise : 0)) return std::nullopt;
    Series earlier;
    for (std::size_t to = onset; to > points; to -= is_few ? 1 : points) {
        earlier.push_back(jump_at(residuals, to - points, points));
    }
    if (earlier.size() < 2) return std::nullopt;
    const auto windows = static_cast<double>(earlier.size());
    const double deviation = std::max(robust_deviation(earlier), least_noise);
    SlowEnd end{{jump, critical_t(chance / windows, windows - 1) * deviation}, points};
    if (!end.is_beyond(least)) return std::nullopt;

    const auto rivals = static_cast<double>(
        std::ranges::count_if(earlier, [&](double other) { return other >= about_as_slow * jump; }));
    if (rivals > (points == 1 ? 1 : common * windows)) return std::nullopt;
    // Pauses that come one at a time can also come in a row, and a job tends to end with one.
    constexpr double generosity = 3;
    const double usual = level_before(residuals, onset, points);
    const auto is_as_slow = [&](double level) { return level - usual >= about_as_slow * jump; };
    const Series before = slice(residuals, 0, onset);
    const Series last = slice(residuals, onset, residuals.size());
    const double rate =
        std::min((generosity * static_cast<double>(std::ranges::count_if(before, is_as_slow)) + 0.5) /
                     static_cast<double>(before.size() + 1),
                 1.0);
    const auto slow = static_cast<std::size_t>(std::ranges::count_if(last, is_as_slow));
    end.has_rivals = rivals > 0;
    end.is_sure = points > 1 && rivals == 0 && chance_of_at_least(slow, points, rate) <= chance;
    end.size = median(last) - usual;
    return end;
}

/// The number of last points whose mean stands out the most.
std::size_t likeliest_length(const Series& residuals, std::size_t longest) {
    const Series calm = without_spikes(
        slice(residuals, residuals.size() - std::min(2 * longest, residuals.size()), residuals.size()));
    std::size_t best = shortest_level;
    double best_score = 0;
    double sum = 0;
    for (std::size_t points = 1; points <= std::min(longest, calm.size()); ++points) {
        sum += calm[calm.size() - points];
        const double score = sum / std::sqrt(static_cast<double>(points));
        if (points < shortest_level || score <= best_score) continue;
        best = points;
        best_score = score;
    }
    return best;
}

}  // namespace

std::optional<SlowEnd> find_slow_end(const Series& residuals, std::size_t longest, double least,
                                     double chance) {
    // A long and slight rise of the noise can outweigh a short and steep one.
    constexpr std::size_t shorter = 4;
    std::vector<std::size_t> lengths;
    for (; longest > shortest_level; longest /= shorter) {
        lengths.push_back(likeliest_length(residuals, longest));
    }
    lengths.insert(lengths.end(), {2, 1});
    std::optional<SlowEnd> unsure;
    for (const std::size_t points : lengths) {
        const auto end = end_of_length(residuals, points, least, chance);
        if (end && end->is_sure) return end;
        if (!unsure) unsure = end;
    }
    return unsure;
}

}  // namespace backlash::stats
