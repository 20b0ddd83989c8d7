#include "readers/progress/clocks.hpp"

#include <algorithm>

namespace backlash::readers {
namespace {

struct Tick {
    std::size_t row = 0;
    double label = 0;
    double time = 0;
};

std::vector<Tick> ticks_of(const DraftColumn& column, const std::vector<double>& labels) {
    std::vector<Tick> ticks;
    for (std::size_t row = 0; row < column.values.size(); ++row) {
        if (std::isfinite(column.values[row])) ticks.push_back({row, labels[row], column.values[row]});
    }
    return ticks;
}

struct Climb {
    double total = 0;
    std::size_t ties = 0;
    std::size_t falls = 0;
    std::size_t restarts = 0;  // falls to under half
};

Climb climb_of(const std::vector<Tick>& ticks) {
    Climb climb;
    for (std::size_t i = 1; i < ticks.size(); ++i) {
        const double rise = ticks[i].time - ticks[i - 1].time;
        climb.total += std::max(rise, 0.0);
        climb.ties += rise == 0 ? 1 : 0;
        climb.falls += rise < 0 ? 1 : 0;
        climb.restarts += ticks[i].time < ticks[i - 1].time / 2 ? 1 : 0;
    }
    return climb;
}

/// The first value over what a clock would show there, had it started with the first step.
double head_start(const std::vector<Tick>& ticks, const Climb& climb) {
    const double pace = climb.total / (ticks.back().label - ticks.front().label);
    return ticks.front().time / (pace * std::max(ticks.front().label, ticks[1].label - ticks.front().label));
}

}  // namespace

bool is_clock(const DraftColumn& column, const std::vector<double>& labels) {
    const Cumulative hint = column.meaning.cumulative;
    const std::vector<Tick> ticks = ticks_of(column, labels);
    if (hint == Cumulative::never || ticks.size() < 3) return false;

    // A job may have been resumed. What climbs and falls more often is batches that are sorted by length,
    // unless its name says that it is a clock, which then starts again with each epoch.
    const Climb climb = climb_of(ticks);
    const std::size_t most_restarts =
        hint >= Cumulative::likely ? ticks.size() / 4 : std::min<std::size_t>(ticks.size() / 8, 2);
    if (climb.total == 0 || climb.falls > climb.restarts || climb.restarts > most_restarts) return false;
    // Only a clock that is too coarse for its lines stands still, and then it moves by one digit at a time.
    const auto rises = static_cast<double>(ticks.size() - 1 - climb.ties - climb.falls);
    const bool is_coarse = rises >= 8 && climb.total <= 1.5 * rises * column.resolution;
    if (climb.ties > ticks.size() / 10 && !is_coarse) return false;

    if (hint >= Cumulative::likely || head_start(ticks, climb) <= 2) return true;
    // The times of steps are too noisy to rise on every one of many lines.
    return hint == Cumulative::maybe && !is_coarse && (climb.total >= 2 * ticks.front().time || rises >= 50);
}

std::optional<double> growth_if_duration(const DraftColumn& clock, const std::vector<double>& labels) {
    const Cumulative hint = clock.meaning.cumulative;
    const std::vector<Tick> ticks = ticks_of(clock, labels);
    const Climb climb = climb_of(ticks);
    const double usual_head_start = hint == Cumulative::unlikely ? 1.25 : 2;
    if (hint == Cumulative::surely || climb.restarts > 0 || head_start(ticks, climb) <= usual_head_start) {
        return std::nullopt;
    }
    return ticks.back().time / ticks.front().time;
}

void fill_from_clock(LoggedColumn& column, const DraftColumn& clock, const std::vector<double>& labels) {
    column.values.assign(labels.size(), missing);
    const std::vector<Tick> ticks = ticks_of(clock, labels);
    if (ticks.size() < 2) return;
    const Climb climb = climb_of(ticks);
    const double between_rows = climb.total / static_cast<double>(ticks.size() - 1);
    if (between_rows <= 0) return;

    // A pool ends on the first row after a tick, so dense rows make up for a coarse clock.
    constexpr double errors_in_a_pool = 20;
    constexpr double fewest_pools = 16;
    const double error = std::min(clock.resolution, between_rows);
    const double pool = std::min(errors_in_a_pool * error, climb.total / fewest_pools);
    column.rounding = error / std::max({pool, between_rows, clock.resolution});

    Tick start = ticks.front();
    const double spacing = ticks[1].label - start.label;
    if (start.time > 0 && start.label <= spacing && head_start(ticks, climb) <= 2) {
        start = {0, start.label - spacing, 0};
    }
    for (const Tick& tick : ticks) {
        const double elapsed = tick.time - start.time;
        if (elapsed >= 0 && (elapsed == 0 || elapsed < pool)) continue;
        if (elapsed > 0) column.values[tick.row] = elapsed / (tick.label - start.label);
        start = tick;
    }
}

}  // namespace backlash::readers
