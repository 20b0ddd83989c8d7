#include "stats/change_points.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "stats/noise.hpp"

namespace backlash::stats {
namespace {

/// Of the values less their mean. They fit any segment in constant time.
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

std::size_t knots_of_ramp(std::size_t before, std::size_t last, std::size_t count) {
    return (before > 0 ? 1 : 0) + (last + 1 < count ? 1 : 0);
}

/// Finds where a shape fits best, by weighted least squares.
class ShapeSearch {
public:
    ShapeSearch(const Series& values, const Series& weights) {
        for (std::size_t point = 0; point < values.size(); ++point) {
            const auto x = static_cast<double>(point);
            const double weight = weights[point];
            const Sums& last = sums_.back();
            sums_.push_back({last.w + weight, last.wx + weight * x, last.wxx + weight * x * x,
                             last.wy + weight * values[point], last.wxy + weight * x * values[point]});
        }
    }

    /// Keeps the change if it explains the most so far, after its price.
    void offer(SeriesShape shape, std::size_t before, std::size_t last, double price = 0) {
        const Sums& all = sums_.back();
        const Sums within = sums_[last + 1] - sums_[before + 1];
        double progress = within.w;
        double squares = within.w;
        double product = within.wy;
        if (shape != SeriesShape::transient) {
            const Sums after = all - sums_[last + 1];
            const auto start = static_cast<double>(before);
            const double slope = 1 / static_cast<double>(last - before);
            progress = (within.wx - start * within.w) * slope + after.w;
            squares = (within.wxx - start * (2 * within.wx - start * within.w)) * slope * slope + after.w;
            product = (within.wxy - start * within.wy) * slope + after.wy;
        }
        product -= progress * all.wy / all.w;
        const double size = product / (squares - progress * progress / all.w);
        if (!(size * product - price > best_score_)) return;
        best_score_ = size * product - price;
        best = Change{{size}, shape, before, last};
        early_level = (all.wy - size * progress) / all.w;
    }

    /// Every ramp. One that starts or ends with the series has fewer knots to pay for.
    void offer_ramps(double price_of_a_knot) {
        const std::size_t count = sums_.size() - 1;
        for (std::size_t before = 0; before + shortest_level < count; ++before) {
            for (std::size_t last = before + shortest_level; last < count; ++last) {
                offer(SeriesShape::ramp, before, last,
                      price_of_a_knot * static_cast<double>(knots_of_ramp(before, last, count)));
            }
        }
    }

    std::optional<Change> best;
    double early_level = 0;

private:
    struct Sums {
        double w = 0;
        double wx = 0;
        double wxx = 0;
        double wy = 0;
        double wxy = 0;

        Sums operator-(const Sums& less) const {
            return {w - less.w, wx - less.wx, wxx - less.wxx, wy - less.wy, wxy - less.wxy};
        }
    };

    std::vector<Sums> sums_{{}};
    double best_score_ = -HUGE_VAL;
};

ShapeSearch search_in_logarithms(const Series& values) {
    return {centred(values), Series(values.size(), 1)};
}

/// Work that grows with every step makes such a ramp. Each time's error is a share of it.
std::optional<Change> straight_in_time(const Series& values, double price_of_a_knot) {
    Series times;
    Series weights;
    for (const double value : centred(values)) {
        times.push_back(std::exp(value));
        weights.push_back(std::exp(-2 * value));
    }
    ShapeSearch search(times, weights);
    search.offer_ramps(price_of_a_knot);
    if (!search.best) return std::nullopt;
    search.best->bend = std::log1p(search.best->size / search.early_level);
    return std::isfinite(search.best->bend) ? search.best : std::nullopt;
}

Change estimated(Change change, const Series& values, double chance) {
    std::size_t knots = change.shape == SeriesShape::transient ? 2 : 1;
    if (change.shape == SeriesShape::ramp) {
        knots = knots_of_ramp(change.last_before, change.last, values.size());
    }
    static_cast<Estimate&>(change) = estimate_change(values, {change.progress(values.size())}, knots,
                                                     chance / change.places(values.size()));
    return change;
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

Series Change::progress(std::size_t count) const {
    Series shares(count);
    for (std::size_t point = last_before + 1; point < count; ++point) {
        const double share =
            static_cast<double>(point - last_before) / static_cast<double>(last - last_before);
        if (shape == SeriesShape::transient) {
            shares[point] = point <= last ? 1 : 0;
        } else {
            shares[point] =
                share >= 1 || bend == 0 ? std::min(share, 1.0) : std::log1p(std::expm1(bend) * share) / bend;
        }
    }
    return shares;
}

double Change::places(std::size_t count) const {
    // A short series has fewer places, but its noise is less well known.
    constexpr double places_of_a_step = 100;
    constexpr std::size_t extra_points = 290;
    constexpr double places_in_its_length = 3;
    const auto length = static_cast<double>(shape == SeriesShape::ramp ? last - last_before : 1);
    return std::min(places_of_a_step,
                    places_in_its_length * static_cast<double>(count + extra_points) / length);
}

Change best_change(const Series& values, double chance) {
    // A smaller ramp is as straight in its logarithm as in time.
    constexpr double least_bend = 0.3;
    const double price_of_a_knot =
        2 * std::log(values.size()) * std::pow(std::max(local_noise(values), least_noise), 2);
    ShapeSearch ramps = search_in_logarithms(values);
    ShapeSearch steps = ramps;
    ramps.offer_ramps(price_of_a_knot);
    for (std::size_t at = shortest_level; at + shortest_level <= values.size(); ++at) {
        steps.offer(SeriesShape::step, at - 1, at);
    }
    Change best = estimated(ramps.best.value(), values, chance);
    const auto consider = [&](const std::optional<Change>& rival) {
        if (rival) best = std::ranges::max(best, estimated(*rival, values, chance), {}, &Change::evidence);
    };
    if (steps.best) {
        // In a walk, the jump alone is the step. It describes nothing unless the levels are as far apart.
        constexpr double most_of_the_change = 0.6;
        Change step = estimated(*steps.best, values, chance);
        const double share = step.size / steps.best->size;
        step.size /= std::max(share, 1.0);
        if (share >= most_of_the_change && step.evidence > best.evidence) best = step;
    }
    if (std::abs(ramps.best->size) < least_bend) return best;
    const Change straight = straight_in_time(values, price_of_a_knot).value_or(*ramps.best);
    consider(straight);
    // A ramp that slackens, or steepens, seems to end before the series does.
    for (const double bend : {2 * ramps.best->size, -ramps.best->size}) {
        consider(Change{{}, SeriesShape::ramp, straight.last_before, values.size() - 1, bend});
    }
    return best;
}

std::optional<Change> best_transient(const Series& values, double chance) {
    ShapeSearch search = search_in_logarithms(values);
    for (std::size_t before = shortest_level - 1; before < values.size(); ++before) {
        for (std::size_t last = before + shortest_level; last + shortest_level < values.size(); ++last) {
            search.offer(SeriesShape::transient, before, last);
        }
    }
    return search.best ? std::optional(estimated(*search.best, values, chance)) : std::nullopt;
}

// Optimal partitioning. A greedy search is quicker, but explains a staircase by ramps that cancel.
std::vector<Segment> segments_of(const Series& values, double noise) {
    constexpr double parameters_of_a_change = 3;  // its size and its two ends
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

Series levels_of(const Series& values, Series progress, double size) {
    const double first = mean(values) - size * mean(progress);
    for (double& share : progress) share = first + size * share;
    return progress;
}

Series levels_of(const std::vector<Segment>& segments) {
    Series levels;
    for (const Segment& segment : segments) {
        while (levels.size() < segment.to) levels.push_back(segment.at(static_cast<double>(levels.size())));
    }
    return levels;
}

}  // namespace backlash::stats
