#include "analyzers/drift/growth.hpp"

#include <algorithm>
#include <cmath>

#include "stats/intervals.hpp"

namespace backlash::analyzers {
namespace {

constexpr std::size_t segments = 4;

/// The lowest point in each of some equal segments that cover the last `share` of the run. Empty if a segment
/// has none.
Track floors_in(const Series& seconds, const Series& bytes, double share) {
    const double width = (seconds.back() - seconds.front()) * share / segments;
    Track floors{Series(segments), Series(segments, HUGE_VAL)};
    for (std::size_t i = 0; i < seconds.size(); ++i) {
        const double from_end = (seconds.back() - seconds[i]) / width;
        if (!(from_end < segments)) continue;
        const std::size_t segment = segments - 1 - static_cast<std::size_t>(from_end);
        if (!(bytes[i] < floors.y[segment])) continue;
        floors.x[segment] = seconds[i];
        floors.y[segment] = bytes[i];
    }
    return std::ranges::count(floors.y, HUGE_VAL) > 0 ? Track{} : floors;
}

Series rises_in(const Series& values) {
    return stats::differences_of(stats::slice(values, 1, values.size()),
                                 stats::slice(values, 0, values.size() - 1));
}

bool keeps_its_pace(const Series& floors, double least_bytes) {
    if (floors.empty() || floors.back() - floors.front() < least_bytes) return false;
    const Series rises = rises_in(floors);
    const double steepest = std::ranges::max(rises);
    // Shares of the steepest rise. A cache that fills has slowed down by the end.
    constexpr double least_pace = 0.25;
    constexpr double least_last_pace = 0.5;
    return std::ranges::min(rises) >= least_pace * steepest && rises.back() >= least_last_pace * steepest;
}

void add_pace(const Track& floors, MemoryCourse& course) {
    constexpr double alpha = 0.05;
    if (floors.x.empty()) return;
    course.pace = (floors.y.back() - floors.y.front()) / (floors.x.back() - floors.x.front());
    course.margin = stats::margin_of_mean(stats::ratios_of(rises_in(floors.y), rises_in(floors.x)), alpha);
}

}  // namespace

MemoryCourse find_growth(const Series& seconds, const Series& bytes, double least_bytes) {
    constexpr double last_half = 0.5;
    constexpr double last_quarter = 0.25;
    constexpr double slight = 0.05;  // of the memory, or of its growth
    for (const double share : {last_half, last_quarter}) {
        const Track floors = floors_in(seconds, bytes, share);
        if (!keeps_its_pace(floors.y, least_bytes)) continue;
        const double span = (seconds.back() - seconds.front()) * share * (segments - 1) / segments;
        MemoryCourse course{Growth::growing, bytes.back() - bytes.front(),
                            (floors.y.back() - floors.y.front()) / span};
        add_pace(floors, course);
        return course;
    }
    const Series late = floors_in(seconds, bytes, last_quarter).y;
    MemoryCourse course{.grown_bytes = (late.empty() ? bytes : late).back() - bytes.front()};
    add_pace(floors_in(seconds, bytes, last_half), course);
    if (course.grown_bytes < std::max(least_growth_bytes, slight * bytes.front())) return course;
    const bool has_stopped = !late.empty() && late.back() - late.front() < slight * course.grown_bytes;
    course.growth = has_stopped ? Growth::levelled : Growth::unsettled;
    return course;
}

bool is_growing(const std::optional<MemoryCourse>& course) {
    return course && course->growth == Growth::growing;
}

}  // namespace backlash::analyzers
