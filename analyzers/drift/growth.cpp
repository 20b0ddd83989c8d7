#include "analyzers/drift/growth.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/figures.hpp"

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
    return std::ranges::min(rises) >= steepest / 4 && rises.back() >= steepest / 2;
}

}  // namespace

MemoryCourse find_growth(const Series& seconds, const Series& bytes) {
    const Series late = floors_in(seconds, bytes, 0.25);
    MemoryCourse course{.grown_bytes = (late.empty() ? bytes : late).back() - bytes.front()};
    for (const double share : {0.5, 0.25}) {
        const Series floors = floors_in(seconds, bytes, share);
        if (!keeps_its_pace(floors)) continue;
        const double span = (seconds.back() - seconds.front()) * share * (segments - 1) / segments;
        return {Growth::growing, bytes.back() - bytes.front(), (floors.back() - floors.front()) / span};
    }
    if (course.grown_bytes < std::max(least_growth_bytes, bytes.front() / 20)) return course;
    const bool has_stopped = !late.empty() && late.back() - late.front() < course.grown_bytes / 20;
    course.growth = has_stopped ? Growth::levelled : Growth::unsettled;
    return course;
}

bool is_growing(const std::optional<MemoryCourse>& course) {
    return course && course->growth == Growth::growing;
}

Finding growth_finding(const MemoryCourse& course) {
    return {.kind = FindingKind::memory,
            .summary = fmt::format("resident memory has grown by {} and gains {} a minute",
                                   byte_size(course.grown_bytes), byte_size(course.bytes_per_second * 60)),
            .bytes_per_second = course.bytes_per_second};
}

void add_exhaustion(Finding& finding, double bytes_left) {
    finding.seconds_to_exhaustion = std::max(bytes_left, 0.0) / finding.bytes_per_second.value();
    finding.summary +=
        fmt::format("; at that rate it runs out in {}", clock_time(*finding.seconds_to_exhaustion));
}

}  // namespace backlash::analyzers
