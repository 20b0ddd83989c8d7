#include "stats/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/support/scratch.hpp"

namespace backlash::stats {
namespace {

constexpr double deviation = 0.01;

Series with_changes(std::size_t count, const std::vector<Change>& changes) {
    std::mt19937 random(1);
    std::normal_distribution<double> normal(0, deviation);
    Series values(count);
    for (double& value : values) value = normal(random);
    for (const Change& change : changes) {
        const Series progress = change.progress(count);
        for (std::size_t i = 0; i < count; ++i) values[i] += change.size * progress[i];
    }
    return values;
}

/// Each planted change is a cut, and a ramp has two.
void expect_found(std::size_t count, const std::vector<Change>& planted) {
    const Series values = with_changes(count, planted);
    const std::vector<Segment> segments = segments_of(values, deviation);
    const auto ramps =
        static_cast<std::size_t>(std::ranges::count(planted, SeriesShape::ramp, &Change::shape));
    EXPECT_EQ(segments.size(), 1 + planted.size() + ramps);
    for (const Change& change : planted) {
        if (change.shape == SeriesShape::ramp) continue;
        EXPECT_EQ(std::ranges::count(segments, change.last, &Segment::from), 1) << change.last;
    }
    EXPECT_NEAR(robust_deviation(differences_of(values, levels_of(segments))), deviation, deviation / 4);
}

TEST(ChangePoints, AreNoneInNoise) {
    expect_found(500, {});
}

TEST(ChangePoints, OfAStaircaseAreNoRamp) {
    expect_found(120, {{{0.1}, SeriesShape::step, 29, 30},
                       {{0.1}, SeriesShape::step, 59, 60},
                       {{0.1}, SeriesShape::step, 89, 90}});
}

TEST(ChangePoints, ShowAStepWithinARamp) {
    expect_found(200, {{{0.4}, SeriesShape::ramp, 40, 160}, {{0.1}, SeriesShape::step, 99, 100}});
}

TEST(ChangePoints, ShowAShortSpellInALongSeries) {
    expect_found(2000, {{{0.1}, SeriesShape::step, 999, 1000}, {{-0.1}, SeriesShape::step, 1004, 1005}});
}

TEST(ChangePoints, AreAllFoundHoweverMany) {
    std::vector<Change> planted;
    for (std::size_t at = 20; at < 400; at += 20) {
        planted.push_back({{at % 60 == 0 ? -0.3 : 0.2}, SeriesShape::step, at - 1, at});
    }
    expect_found(400, planted);
}

}  // namespace
}  // namespace backlash::stats
