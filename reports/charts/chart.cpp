#include "reports/charts/chart.hpp"

#include <algorithm>
#include <cmath>

namespace backlash::reports {

Track scaled_by(Track track, double x_factor, double y_factor) {
    for (double& x : track.x) x *= x_factor;
    for (double& y : track.y) y *= y_factor;
    return track;
}

Track thinned(const Track& track, std::size_t spans) {
    std::vector<std::size_t> points;
    for (std::size_t i = 0; i < std::min(track.x.size(), track.y.size()); ++i) {
        if (std::isfinite(track.x[i]) && std::isfinite(track.y[i])) points.push_back(i);
    }
    Track thin;
    if (points.empty()) return thin;
    const double start = track.x[points.front()];
    const double width =
        points.size() > 2 * spans ? (track.x[points.back()] - start) / static_cast<double>(spans) : 0;
    for (auto first = points.begin(); first != points.end();) {
        const double end =
            width > 0 ? start + width * (std::floor((track.x[*first] - start) / width) + 1) : -HUGE_VAL;
        const auto next =
            std::find_if(first + 1, points.end(), [&](std::size_t i) { return track.x[i] >= end; });
        const auto [lowest, highest] =
            std::ranges::minmax_element(first, next, {}, [&](std::size_t i) { return track.y[i]; });
        for (; first != next; ++first) {
            if (first != lowest && first != highest) continue;
            thin.x.push_back(track.x[*first]);
            thin.y.push_back(track.y[*first]);
        }
    }
    return thin;
}

std::vector<double> spark_of(const Track& track, std::size_t length) {
    // Noise of a few percent must not fill the height.
    constexpr double least_range = 0.1;
    std::vector<double> values = track.y;
    std::erase_if(values, [](double value) { return !(value > 0) || std::isinf(value); });
    if (values.size() < 2) return {};
    length = std::min(length, values.size());
    std::vector<double> spark;
    for (std::size_t i = 0; i < length; ++i) {
        const auto at = [&](std::size_t span) {
            return values.begin() + static_cast<std::ptrdiff_t>(span * values.size() / length);
        };
        const auto middle = at(i) + (at(i + 1) - at(i) - 1) / 2;
        std::nth_element(at(i), middle, at(i + 1));
        spark.push_back(std::log(*middle));
    }
    const auto [lowest, highest] = std::ranges::minmax(spark);
    const double range = std::max(highest - lowest, least_range);
    for (double& value : spark) value = (value - lowest) / range;
    return spark;
}

}  // namespace backlash::reports
