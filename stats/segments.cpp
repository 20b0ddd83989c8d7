#include "stats/segments.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace backlash::stats {
namespace {

constexpr std::size_t shortest_segment = 3;

/// Fits any segment in constant time, from running sums.
class SegmentFitter {
public:
    SegmentFitter(const Series& values, double noise)
        : centre_(mean(values)), price_(3 * std::log(values.size() + 10) * noise * noise) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            sums_.push_back(sums_.back() + values[i] - centre_);
            moments_.push_back(moments_.back() + (values[i] - centre_) * static_cast<double>(i));
        }
    }

    double mean_of(std::size_t from, std::size_t to) const {
        return (sums_[to] - sums_[from]) / static_cast<double>(to - from);
    }

    /// The segment, and the sum of squares that it explains less its price.
    std::pair<Segment, double> fit(std::size_t from, std::size_t to) const {
        constexpr double shortest_line = 6;
        const auto length = static_cast<double>(to - from);
        const double level = mean_of(from, to);
        const double product =
            moments_[to] - moments_[from] - level * length * static_cast<double>(from + to - 1) / 2;
        const double slope = product / (length * (length * length - 1) / 12);
        const double gain = length >= shortest_line ? std::max(slope * product - price_ / 2, 0.0) : 0;
        return {{from, to, centre_ + level, gain > 0 ? slope : 0}, level * level * length + gain - price_};
    }

private:
    double centre_;
    double price_;
    Series sums_{0};
    Series moments_{0};
};

/// The search takes time in the square of these. A long series gets a grid, and the points at which a window
/// of some width jumps most.
std::vector<std::size_t> places_to_cut(const SegmentFitter& fitter, std::size_t count) {
    constexpr std::size_t grid = 200;
    constexpr std::size_t jumps_of_a_width = 40;
    std::set<std::size_t> places{count};
    for (std::size_t place = 0; place < count; place += (count + grid - 1) / grid) places.insert(place);
    for (const std::size_t width : {3, 8, 24}) {
        if (count <= grid) break;
        Series jumps(count + 1);
        for (std::size_t place = width; place + width <= count; ++place) {
            jumps[place] =
                std::abs(fitter.mean_of(place, place + width) - fitter.mean_of(place - width, place));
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

std::vector<Segment> segments_of(const Series& values, double noise) {
    const SegmentFitter fitter(values, noise);
    const std::vector<std::size_t> places = places_to_cut(fitter, values.size());
    Series best(places.size(), -HUGE_VAL);
    std::vector<std::size_t> start_of_last(places.size());
    best.front() = 0;
    for (std::size_t end = 1; end < places.size(); ++end) {
        for (std::size_t start = 0; start < end && places[start] + shortest_segment <= places[end]; ++start) {
            const double score = best[start] + fitter.fit(places[start], places[end]).second;
            if (score <= best[end]) continue;
            best[end] = score;
            start_of_last[end] = start;
        }
    }
    std::vector<Segment> segments;
    for (std::size_t end = places.size() - 1; end > 0; end = start_of_last[end]) {
        segments.push_back(fitter.fit(places[start_of_last[end]], places[end]).first);
    }
    std::ranges::reverse(segments);
    return segments;
}

}  // namespace backlash::stats
