#include "stats/change_points.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "stats/intervals.hpp"
#include "stats/noise.hpp"

namespace backlash::stats {
namespace {

/// Of the values less their mean. They fit any change or segment in constant time.
class RunningSums {
public:
    explicit RunningSums(const Series& values) {
        for (const double value : centred(values)) {
            moments_.push_back(moments_.back() + value * static_cast<double>(count()));
            sums_.push_back(sums_.back() + value);
        }
    }

    std::size_t count() const { return sums_.size() - 1; }
    double sum(std::size_t from, std::size_t to) const { return sums_[to] - sums_[from]; }
    double mean(std::size_t from, std::size_t to) const {
        return sum(from, to) / static_cast<double>(to - from);
    }
    /// With each value times its distance from the origin.
    double moment(std::size_t from, std::size_t to, double origin) const {
        return moments_[to] - moments_[from] - origin * sum(from, to);
    }

private:
    Series sums_{0};
    Series moments_{0};
};

struct ScoredChange : Change {
    double explained = 0;  // of the sum of squares
    double leverage = 1;   // the sum of squares of the progress around its mean
};

/// Replaces `best` if this one explains more.
void offer(Change change, const RunningSums& sums, ScoredChange& best) {
    const std::size_t from = change.last_before + 1;
    const std::size_t to = change.last + 1;
    const auto length = static_cast<double>(to - from);
    double progress = length;
    double squares = length;
    double product = sums.sum(from, to);
    if (change.shape != SeriesShape::transient) {
        const auto after = static_cast<double>(sums.count() - to);
        progress = (length + 1) / 2 + after;
        squares = (length + 1) * (2 * length + 1) / (6 * length) + after;
        product = sums.moment(from, to, static_cast<double>(change.last_before)) / length +
                  sums.sum(to, sums.count());
    }
    const double leverage = squares - progress * progress / static_cast<double>(sums.count());
    change.size = product / leverage;
    if (change.size * product >= best.explained) best = {change, change.size * product, leverage};
}

/// A segment around the series' mean, and the sum of squares that it explains less its price.
std::pair<Segment, double> fit_segment(const RunningSums& sums, std::size_t from, std::size_t to,
                                       double price) {
    constexpr double shortest_line = 2 * shortest_level;
    const auto length = static_cast<double>(to - from);
    const double level = sums.mean(from, to);
    const double product = sums.moment(from, to, static_cast<double>(from + to - 1) / 2);
    const double slope = product / (length * (length * length - 1) / 12);
    const double gain = length >= shortest_line ? std::max(slope * product - price / 2, 0.0) : 0;
    return {{from, to, level, gain > 0 ? slope : 0}, level * level * length + gain - price};
}

/// The search takes time in the square of these. A long series gets a grid, and the points at which a window
/// of some width jumps most.
std::vector<std::size_t> places_to_cut(const RunningSums& sums) {
    constexpr std::size_t grid = 256;
    constexpr std::array<std::size_t, 3> widths{3, 8, 24};
    constexpr std::size_t jumps_of_a_width = 40;
    const std::size_t count = sums.count();
    std::set<std::size_t> places{count};
    for (std::size_t place = 0; place < count; place += (count + grid - 1) / grid) places.insert(place);
    for (const std::size_t width : widths) {
        if (count <= grid) break;
        Series jumps(count + 1);
        for (std::size_t place = width; place + width <= count; ++place) {
            jumps[place] = std::abs(sums.mean(place, place + width) - sums.mean(place - width, place));
        }
        for (std::size_t taken = 0; taken < jumps_of_a_width; ++taken) {
            const auto largest = std::ranges::max_element(jumps);
            if (*largest <= 0) break;
            places.insert(static_cast<std::size_t>(largest - jumps.begin()));
            std::fill_n(largest - static_cast<std::ptrdiff_t>(width) + 1, 2 * width - 1, 0);
        }
    }
    return {places.begin(), places.end()};
}

}  // namespace

double Change::progress(std::size_t point) const {
    if (point <= last_before) return 0;
    if (shape == SeriesShape::transient) return point <= last ? 1 : 0;
    return std::min(static_cast<double>(point - last_before) / static_cast<double>(last - last_before), 1.0);
}

Change best_change(const Series& values, Transients transients, double chance) {
    // A richer shape must explain this many times the noise's variance more than a simpler one.
    constexpr double price_of_richer_shape = 8;
    const RunningSums sums(values);
    const std::size_t count = values.size();
    ScoredChange step;
    ScoredChange ramp;
    ScoredChange transient;
    for (std::size_t before = 0; before + shortest_level < count; ++before) {
        const bool has_early_level = before + 1 >= shortest_level;
        if (has_early_level) offer({SeriesShape::step, before, before + 1}, sums, step);
        for (std::size_t last = before + shortest_level; last < count; ++last) {
            offer({SeriesShape::ramp, before, last}, sums, ramp);
            if (transients == Transients::allowed && has_early_level && last + shortest_level < count) {
                offer({SeriesShape::transient, before, last}, sums, transient);
            }
        }
    }

    const Change closest = std::ranges::max(std::array{step, ramp, transient}, {}, &ScoredChange::explained);
    const Series residuals = differences_of(values, levels_of(values, closest));
    // Between a step and a ramp it is the misfit that is in question, which must not count as wandering.
    const double price = price_of_richer_shape *
                         std::min(long_run_variance(residuals, 1), std::pow(2 * local_noise(values), 2));
    ScoredChange chosen = ramp.explained > step.explained + price ? ramp : step;
    if (transient.explained > chosen.explained + price) chosen = transient;
    chosen.margin = unit_margin(residuals, 1, chance) / std::sqrt(chosen.leverage);
    return chosen;
}

double Segment::uncertainty(std::size_t most_points) const {
    constexpr double of_a_line = 4;  // the end of a fitted line, against a mean
    return (slope == 0 ? 1 : of_a_line) / static_cast<double>(std::min(length(), most_points));
}

// Optimal partitioning. A greedy search is quicker, but explains a staircase by ramps that cancel.
std::vector<Segment> segments_of(const Series& values, double noise) {
    // Schwarz's criterion, raised for short series, whose noise is poorly known.
    constexpr std::size_t extra_points = 10;
    const double price = parameters_of_a_change * std::log(values.size() + extra_points) * noise * noise;
    const RunningSums sums(values);
    const std::vector<std::size_t> places = places_to_cut(sums);
    Series best(places.size(), -HUGE_VAL);
    std::vector<std::size_t> start_of_last(places.size());
    best.front() = 0;
    for (std::size_t end = 1; end < places.size(); ++end) {
        for (std::size_t start = 0; start < end && places[start] + shortest_level <= places[end]; ++start) {
            const double score = best[start] + fit_segment(sums, places[start], places[end], price).second;
            if (score <= best[end]) continue;
            best[end] = score;
            start_of_last[end] = start;
        }
    }
    const double centre = mean(values);
    std::vector<Segment> segments;
    for (std::size_t end = places.size() - 1; end > 0; end = start_of_last[end]) {
        segments.push_back(fit_segment(sums, places[start_of_last[end]], places[end], price).first);
        segments.back().mean += centre;
    }
    std::ranges::reverse(segments);
    return segments;
}

Series levels_of(const Series& values, const Change& change) {
    Series levels(values.size());
    for (std::size_t i = 0; i < levels.size(); ++i) levels[i] = change.size * change.progress(i);
    const double first = mean(values) - mean(levels);
    for (double& level : levels) level += first;
    return levels;
}

Series levels_of(const std::vector<Segment>& segments) {
    Series levels;
    for (const Segment& segment : segments) {
        while (levels.size() < segment.to) levels.push_back(segment.at(static_cast<double>(levels.size())));
    }
    return levels;
}

double unit_margin(const Series& residuals, std::size_t changes, double chance) {
    constexpr double independent_places = 100;  // that the search amounts to, by simulation
    const double freedom =
        static_cast<double>(residuals.size()) - 1 - parameters_of_a_change * static_cast<double>(changes);
    return critical_t(chance / independent_places, std::max(freedom, 1.0)) *
           std::sqrt(long_run_variance(residuals, changes));
}

}  // namespace backlash::stats
