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
    for (std::size_t i = 0; i < count; ++i) {
        values[i] = normal(random);
        for (const Change& change : changes) values[i] += change.size * change.progress(i);
    }
    return values;
}

void expect_found(std::size_t count, const std::vector<Change>& planted) {
    const ChangeFit fit = fit_all_changes(with_changes(count, planted), deviation);
    ASSERT_EQ(fit.changes.size(), planted.size());
    for (std::size_t i = 0; i < planted.size(); ++i) {
        const double slack = planted[i].shape == SeriesShape::ramp ? 5 : 0;
        EXPECT_EQ(fit.changes[i].shape, planted[i].shape);
        EXPECT_NEAR(static_cast<double>(fit.changes[i].last), static_cast<double>(planted[i].last), slack);
        EXPECT_NEAR(fit.changes[i].size, planted[i].size, 2 * deviation);
    }
}

TEST(ChangePoints, AreNoneInNoise) {
    expect_found(500, {});
}

TEST(ChangePoints, OfAStaircaseAreNoRamp) {
    expect_found(120, {{SeriesShape::step, 29, 30, 0.1},
                       {SeriesShape::step, 59, 60, 0.1},
                       {SeriesShape::step, 89, 90, 0.1}});
}

TEST(ChangePoints, ShowAStepWithinARamp) {
    expect_found(200, {{SeriesShape::ramp, 40, 160, 0.4}, {SeriesShape::step, 99, 100, 0.1}});
}

TEST(ChangePoints, ShowAShortSpellInALongSeries) {
    expect_found(2000, {{SeriesShape::step, 999, 1000, 0.1}, {SeriesShape::step, 1004, 1005, -0.1}});
}

TEST(ChangePoints, AreAllFoundHoweverMany) {
    std::vector<Change> planted;
    for (std::size_t at = 20; at < 400; at += 20)
        planted.push_back({SeriesShape::step, at - 1, at, at % 60 == 0 ? -0.3 : 0.2});
    expect_found(400, planted);
}

}  // namespace
}  // namespace backlash::stats
