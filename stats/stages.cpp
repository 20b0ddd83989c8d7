#include "stats/stages.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "stats/noise.hpp"

namespace backlash::stats {
namespace {

/// A ramp that starts gently has left the early level before the straight line does.
std::size_t onset_of(const Change& change, const Series& values) {
    constexpr std::size_t fewest_for_a_level = 8;
    constexpr double least_share_of_ramp = 0.005;  // for a series with next to no noise
    std::size_t onset = change.last_before + 1;
    if (change.shape != SeriesShape::ramp) return onset;
    if (onset < fewest_for_a_level) return change.last_before == 0 ? 0 : onset;
    const Series early = slice(values, 0, onset * 3 / 4);
    const double level = median(early);
    const double clear =
        std::max(clear_of_noise * local_noise(early), least_share_of_ramp * std::abs(change.size));
    while (onset > early.size() && (values[onset - 1] - level) * std::copysign(1, change.size) > clear) {
        --onset;
    }
    return onset;
}

/// The steps between the segments, and the ramps within them.
std::vector<Change> changes_in(const std::vector<Segment>& segments, const Series& levels) {
    std::vector<Change> changes;
    const auto add = [&](SeriesShape shape, std::size_t from, std::size_t to) {
        changes.push_back({{levels[to] - levels[from]}, shape, from, to});
    };
    for (const Segment& one : segments) {
        if (one.from > 0) add(SeriesShape::step, one.from - 1, one.from);
        if (one.slope != 0) add(SeriesShape::ramp, one.from, one.to - 1);
    }
    return changes;
}

/// Levels that only go the way of the whole: those that go back are pooled with the ones before them.
std::vector<Segment> monotone(const std::vector<Segment>& segments) {
    const double whole = segments.back().mean - segments.front().mean;
    std::vector<Segment> pooled;
    for (Segment next : segments) {
        for (; !pooled.empty() && (next.mean - pooled.back().mean) * whole <= 0; pooled.pop_back()) {
            const Segment& last = pooled.back();
            next.mean =
                std::lerp(last.mean, next.mean,
                          static_cast<double>(next.length()) / static_cast<double>(next.to - last.from));
            next.from = last.from;
        }
        pooled.push_back({next.from, next.to, next.mean});
    }
    return pooled;
}

/// A stage is a fair part of the whole, so that the machine's wandering does not move the onset.
std::optional<Course> course_in(const Series& values, const std::vector<Segment>& segments, double least,
                                double chance) {
    constexpr double least_share = 0.15;
    constexpr double largest_setback = 0.25;  // of the whole, by all that goes the other way
    Series progress = levels_of(segments);
    const double first = progress.front();
    const double whole = progress.back() - first;
    if (std::abs(whole) < least) return std::nullopt;

    Course course;
    double setback = 0;
    const std::vector<Change> changes = changes_in(segments, progress);
    for (const Change& change : changes) {
        const double share = change.size / whole;
        if (share >= least_share && std::abs(change.size) >= least) course.stages.push_back(change);
        setback += std::max(-share, 0.0);
    }
    if (course.stages.empty() || setback > largest_setback) return std::nullopt;
    for (double& level : progress) level = (level - first) / whole;
    // The places of the cuts, and the shares of all changes but one.
    const std::size_t knots = segments.size() - 1 + changes.size() - 1;
    static_cast<Estimate&>(course) =
        estimate_change(values, {progress}, knots, chance / Change{}.places(values.size()));
    // Where the noise is a walk, the jumps alone set the size, and pooled stages have smaller ones than the
    // series.
    course.size = std::copysign(std::min(std::abs(course.size), std::abs(whole)), course.size);
    course.levels = levels_of(values, progress, course.size);
    course.onset = onset_of(course.stages.front(), values);
    return course;
}

}  // namespace

Course course_of(const Series& values, const Change& change) {
    return {change,
            {change},
            levels_of(values, change.progress(values.size()), change.size),
            onset_of(change, values)};
}

Course best_course(const Series& values, double least, double chance) {
    const Course single = course_of(values, best_change(values, chance));
    Course best = single;
    // Each partition is coarser than the one before.
    std::size_t last_count = 0;
    for (double noise = std::max(local_noise(values), least_noise);; noise *= 2) {
        const std::vector<Segment> segments = segments_of(values, noise);
        if (segments.size() < 2) break;
        if (std::exchange(last_count, segments.size()) == segments.size()) continue;
        auto staged = course_in(values, segments, least, chance);
        if (!staged) staged = course_in(values, monotone(segments), least, chance);
        if (staged && staged->evidence > best.evidence) best = *staged;
    }
    // Ramps that follow each other are one that bends, and it may have begun with a slight one.
    if (best.stages.front().shape == SeriesShape::ramp) best.onset = std::min(best.onset, single.onset);
    return best;
}

}  // namespace backlash::stats
