#include "stats/spells.hpp"

#include <algorithm>
#include <cmath>

#include "stats/change_points.hpp"
#include "stats/intervals.hpp"

namespace backlash::stats {
namespace {

/// Whether most of so many points in a row lie within the band.
bool has_spell(const Series& logs, std::size_t from, std::size_t to, std::size_t length, Interval band) {
    constexpr double quartile = 0.25;
    for (; from + length <= to; to -= (length + 3) / 4) {
        const Series window = slice(logs, to - length, to);
        if (quantile(window, quartile) > band.low && quantile(window, 1 - quartile) < band.high) return true;
    }
    return false;
}

}  // namespace

bool comes_and_goes(const Series& logs, const Rise& rise) {
    // A long spell need only be about as slow as the rise, and a brief one fully.
    constexpr double about = 0.75;
    constexpr double fully = 0.9;
    constexpr std::size_t long_spells_in_the_rest = 5;
    constexpr std::size_t brief_spells_in_the_rest = 40;
    constexpr double slowest_state = 0.56;  // the logarithm of 1.75; a slower spell is a pause of the job

    const std::size_t rest = logs.size() - rise.onset;
    const std::size_t long_spell = std::max(rest / long_spells_in_the_rest, shortest_level);
    const std::size_t brief_spell = std::max(rest / brief_spells_in_the_rest, shortest_level);
    const auto level_at = [&](double share) { return rise.early_level + share * rise.size; };
    const double slowest = std::max(level_at(1 / about), rise.early_level + slowest_state);
    // A spell has ended if there is room after it.
    const auto came_before = [&](std::size_t length, double share) {
        return has_spell(logs, rise.settled, rise.onset - std::min(rise.onset, length), length,
                         {level_at(share), slowest});
    };
    const auto went_again = [&](std::size_t length, double share) {
        return has_spell(logs, rise.end, logs.size(), length, {-HUGE_VAL, level_at(1 - share)});
    };
    return came_before(long_spell, about) || went_again(long_spell, about) ||
           (brief_spell < long_spell &&
            (came_before(brief_spell, fully) || went_again(2 * brief_spell, fully)));
}

}  // namespace backlash::stats
