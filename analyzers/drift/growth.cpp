#include "analyzers/drift/growth.hpp"

#include <algorithm>
#include <cmath>

namespace backlash::analyzers {
namespace {

/// An allocator's own bookkeeping moves by less.
constexpr double least_growth_bytes = 2 << 20;
constexpr std::size_t segments = 4;

/// The lowest value in each of some equal segments that cover the last `share` of the run. Empty if a segment
/// has no point.
Series floors_in(const Series& seconds, const Series& bytes, double share) {
    const double width = (seconds.back() - seconds.front()) * share / segments;
    Series floors(segments, HUGE_VAL);
    for (std::size_t i = 0; i < seconds.size(); ++i) {
        const double from_end = (seconds.back() - seconds[i]) / width;
        if (!(from_end < segments)) continue;
        double& floor = floors[segments - 1 - static_cast<std::size_t>(from_end)];
        floor = std::min(floor, bytes[i]);
    }
    return std::ranges::count(floors, HUGE_VAL) > 0 ? Series{} : floors;
}

bool keeps_its_pace(const Series& floors) {
    if (floors.empty() || floors.back() - floors.front() < least_growth_bytes) return false;
    Series rises;
    for (std::size_t i = 1; i < floors.size(); ++i) rises.push_back(floors[i] - floors[i - 1]);
    const double steepest = std::ranges::max(rises);
    // Shares of the steepest rise. A cache that fills has slowed down by the end.
    constexpr double least_pace = 0.25;
    constexpr double least_last_pace = 0.5;
    return std::ranges::min(rises) >= least_pace * steepest && rises.back() >= least_last_pace * steepest;
}

}  // namespace

MemoryCourse find_growth(const Series& seconds, const Series& bytes) {
    constexpr double last_half = 0.5;
    constexpr double last_quarter = 0.25;
    constexpr double slight = 0.05;  // of the memory, or of its growth
    const Series late = floors_in(seconds, bytes, last_quarter);
    MemoryCourse course{.grown_bytes = (late.empty() ? bytes : late).back() - bytes.front()};
    for (const double share : {last_half, last_quarter}) {
        const Series floors = floors_in(seconds, bytes, share);
        if (!keeps_its_pace(floors)) continue;
        const double span = (seconds.back() - seconds.front()) * share * (segments - 1) / segments;
        return {Growth::growing, bytes.back() - bytes.front(), (floors.back() - floors.front()) / span};
    }
    if (course.grown_bytes < std::max(least_growth_bytes, slight * bytes.front())) return course;
    const bool has_stopped = !late.empty() && late.back() - late.front() < slight * course.grown_bytes;
    course.growth = has_stopped ? Growth::levelled : Growth::unsettled;
    return course;
}

bool is_growing(const std::optional<MemoryCourse>& course) {
    return course && course->growth == Growth::growing;
}

}  // namespace backlash::analyzers
