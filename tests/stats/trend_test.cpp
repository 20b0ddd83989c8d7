#include "stats/trend.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/support/noise.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::stats {
namespace {

Trend trend_in(const Series& times) {
    return find_trend(counting(times.size()), times, 0.05);
}

Series after(Series start, const Series& rest) {
    start.insert(start.end(), rest.begin(), rest.end());
    return start;
}

struct KnownShape {
    SeriesShape shape;
    Curve curve;
    double onset;
    double ratio;
};

class Shapes : public testing::TestWithParam<KnownShape> {};

TEST_P(Shapes, AreToldApartWithTheirOnsetAndSize) {
    const KnownShape& truth = GetParam();
    for (const std::size_t count : {200, 20'000}) {
        int right = 0;
        for (unsigned seed = 0; seed < 40; ++seed) {
            const Trend trend = trend_in(noisy(truth.curve, count, 0.02, 0.4, seed));
            const double onset = static_cast<double>(trend.onset) / static_cast<double>(count);
            right += trend.shape == truth.shape && std::abs(onset - truth.onset) < 0.07 &&
                             std::abs(trend.ratio.ratio / truth.ratio - 1) < 0.08
                         ? 1
                         : 0;
        }
        EXPECT_GE(right, 38) << count << " points";
    }
}

INSTANTIATE_TEST_SUITE_P(
    Series, Shapes,
    testing::Values(
        KnownShape{SeriesShape::steady, [](double) { return 1; }, 0, 1},
        KnownShape{SeriesShape::warmup, [](double x) { return 1 + (x < 0.05 ? 1 : 0); }, 0, 0.5},
        KnownShape{SeriesShape::step, [](double x) { return x < 0.6 ? 1 : 1.15; }, 0.6, 1.15},
        KnownShape{SeriesShape::ramp, [](double x) { return 1 + std::max(x - 0.4, 0.0) / 2; }, 0.4, 1.3},
        KnownShape{SeriesShape::transient, [](double x) { return x > 0.3 && x < 0.45 ? 1.4 : 1; }, 0.3, 1.4},
        KnownShape{SeriesShape::periodic,
                   [](double x) { return std::exp(0.25 * std::sin(20 * std::numbers::pi * x)); }, 0, 1.65}),
    [](const auto& instance) { return name_of(instance.param.shape); });

// Millions of connections a second, by epoch, from a public forum report.
TEST(Trend, ASlowDecayIsOneRamp) {
    Series times{1504.65, 1505.16, 1505.16, 1504.96, 1503.38, 1504.68, 1502.40, 1506.11, 1503.20, 1504.95,
                 1502.34, 1498.91, 1490.70, 1477.59, 1459.92, 1433.61, 1402.28, 1356.30, 1342.68, 1306.84,
                 1263.10, 1236.72, 1209.60, 1183.91, 1157.60, 1140.60, 1112.54, 1086.06, 1071.61, 1055.94};
    for (double& rate : times) rate = 1 / rate;
    const Trend trend = trend_in(times);
    EXPECT_EQ(trend.shape, SeriesShape::ramp);
    EXPECT_NEAR(static_cast<double>(trend.onset + 1), 12.5, 1.5);
    EXPECT_NEAR(trend.ratio.ratio, 1.42, 0.05);
}

TEST(Trend, NoiseThatWandersIsRarelyASlowdown) {
    for (const auto& [count, correlation] :
         {std::pair(12, 0.0), {30, 0.5}, {240, 0.0}, {240, 0.9}, {5000, 0.99}}) {
        int alarms = 0;
        for (unsigned seed = 0; seed < 200; ++seed) {
            const Trend trend = trend_in(noisy([](double) { return 1; }, count, 0.1, correlation, seed));
            alarms += trend.is_slowdown() ? 1 : 0;
        }
        EXPECT_LE(alarms, 3) << count << " points, correlation " << correlation;
    }
}

TEST(Trend, ASureChangeBelowTheThresholdIsSteady) {
    const Series times = noisy([](double x) { return x < 0.5 ? 1 : 1.03; }, 200, 0.002, 0, 1);
    EXPECT_EQ(trend_in(times).shape, SeriesShape::steady);
    EXPECT_NEAR(trend_in(times).ratio.ratio, 1.03, 0.003);
    EXPECT_EQ(find_trend(counting(200), times, 0.02).shape, SeriesShape::step);
}

TEST(Trend, NoLargerEarlierChangeHidesALastingSlowdown) {
    const Curve after_warmup = [](double x) { return (x < 0.03 ? 3 : 1) * (x < 0.7 ? 1 : 1.2); };
    const Curve after_transient = [](double x) { return (x > 0.2 && x < 0.4 ? 3 : 1) * (x < 0.7 ? 1 : 1.2); };
    const Curve after_speedup = [](double x) { return (x < 0.3 ? 1.6 : 1) * (x < 0.7 ? 1 : 1.2); };
    for (const Curve& curve : {after_warmup, after_transient, after_speedup}) {
        const Trend trend = trend_in(noisy(curve, 200, 0.02, 0, 3));
        EXPECT_EQ(trend.shape, SeriesShape::step);
        EXPECT_NEAR(static_cast<double>(trend.onset), 140, 2);
        EXPECT_NEAR(trend.ratio.ratio, 1.2, 0.03);
    }
}

TEST(Trend, ARegularSpikeHasItsPeriodEvenInALongSeries) {
    Series times(50'000, 1);
    for (std::size_t i = 99; i < times.size(); i += 100) times[i] = 4;
    const Trend trend = trend_in(times);
    EXPECT_EQ(trend.shape, SeriesShape::periodic);
    EXPECT_DOUBLE_EQ(trend.period, 100);
    EXPECT_DOUBLE_EQ(trend.ratio.ratio, 4);
}

TEST(Trend, AFewPointsShowOnlyWhatIsFarBeyondTheirNoise) {
    EXPECT_EQ(trend_in({1, 1, 2}).shape, SeriesShape::too_short);
    EXPECT_EQ(trend_in({1, 1, 1, 1.2, 1.2, 1.2, 1.2}).shape, SeriesShape::too_short);
    EXPECT_EQ(trend_in({1, 1.5, 0.8, 2, 1.4, 2.5}).shape, SeriesShape::too_short);
    EXPECT_NEAR(trend_in({50, 51, 49, 151, 149, 150}).ratio.ratio, 3, 0.05);
    EXPECT_EQ(trend_in({10, 20.1, 29.9, 40.2, 50}).shape, SeriesShape::ramp);
    EXPECT_EQ(trend_in({1, 1, 1, 1, 2, 2, 2, 2}).shape, SeriesShape::step);
    EXPECT_EQ(trend_in(Series(100, 3)).shape, SeriesShape::steady);
}

TEST(Trend, NoWarmUpHidesARamp) {
    const std::vector<Series> warmups{{4},
                                      {9, 6, 3},
                                      Series(15, 2),
                                      {0.5, 30, 8, 2},
                                      {7, 7, 7, 7, 7, 7, 2, 2, 2, 2, 2, 2},
                                      {6, 5, 4, 3.2, 2.5, 2, 1.6, 1.3}};
    for (const Series& warmup : warmups) {
        for (const std::size_t count : {30, 3000}) {
            const Trend trend =
                trend_in(after(warmup, noisy([](double x) { return 1 + x; }, count, 0.03, 0, 1)));
            EXPECT_EQ(trend.shape, SeriesShape::ramp) << warmup.size() << " before " << count;
            EXPECT_NEAR(trend.ratio.ratio, 2, 0.15) << warmup.size() << " before " << count;
        }
    }
}

TEST(Trend, AWarmUpEndsWithItsLastStage) {
    const Trend trend =
        trend_in(noisy([](double x) { return x < 0.1 ? 6 : (x < 0.4 ? 1.5 : 1); }, 1000, 0.02, 0, 1));
    EXPECT_EQ(trend.shape, SeriesShape::warmup);
    EXPECT_NEAR(static_cast<double>(trend.settled), 400, 4);
    EXPECT_LT(trend.none_above.value(), 1.02);
}

TEST(Trend, AStageOfTheWarmUpHidesNoRiseToItsLevel) {
    const Curve curve = [](double x) { return x < 0.1 || x > 0.7 ? 1.5 : 1; };
    const Curve ramp = [](double x) { return x < 0.1 ? 1.5 : 1 + (x - 0.1) / 1.8; };
    for (const Curve& shape : {curve, ramp}) {
        EXPECT_NEAR(trend_in(after({5, 5}, noisy(shape, 600, 0.02, 0, 1))).ratio.ratio, 1.5, 0.03);
    }
}

TEST(Trend, ALargeCleanRampIsOneFromEndToEndWithANarrowInterval) {
    const std::vector<Curve> curves{[](double x) { return 1 + 25 * x; },
                                    [](double x) { return std::pow(25, x); }};
    for (const Curve& curve : curves) {
        const Trend trend = trend_in(noisy(curve, 25, 0.003, 0, 1, no_outliers));
        EXPECT_EQ(trend.shape, SeriesShape::ramp);
        EXPECT_EQ(std::pair(trend.onset, trend.end), (std::pair<std::size_t, std::size_t>(0, 24)));
        EXPECT_THAT(trend.ratio.low.value() / curve(0.96), testing::AllOf(testing::Gt(0.94), testing::Lt(1)));
        EXPECT_THAT(trend.ratio.high.value() / curve(0.96),
                    testing::AllOf(testing::Gt(1), testing::Lt(1.06)));
    }
}

TEST(Trend, ASlowEndIsAStepUnlessItMayBeAPause) {
    const Series quiet = noisy(flat, 60, 0.02, 0, 1, no_outliers);
    const Trend two = trend_in(after(quiet, {6, 6}));
    EXPECT_EQ(two.onset, 60);
    EXPECT_NEAR(two.ratio.ratio, 6, 0.2);

    const Trend one = trend_in(after(quiet, {6}));
    EXPECT_FALSE(one.is_slowdown() || one.none_above);
    EXPECT_NEAR(one.possible.value().ratio, 6, 0.2);

    Series pausing = quiet;
    for (std::size_t i = 9; i < pausing.size(); i += 10) pausing[i] = 6;
    EXPECT_TRUE(trend_in(pausing).none_above);
    EXPECT_FALSE(trend_in(after(pausing, {6})).is_slowdown());
}

TEST(Trend, TenSlowPointsShowAfterTenThousand) {
    const Trend trend = trend_in(after(noisy(flat, 10'000, 0.05, 0, 1), Series(10, 1.5)));
    EXPECT_EQ(trend.onset, 10'000);
    EXPECT_NEAR(trend.ratio.ratio, 1.5, 0.1);
}

TEST(Trend, ALevelThatComesAndGoesIsInDoubt) {
    const Curve came_before = [](double x) { return (x > 0.3 && x < 0.36) || x > 0.8 ? 1.4 : 1; };
    const Curve went_again = [](double x) { return x > 0.5 && x < 0.88 ? 1.4 : 1; };
    EXPECT_NEAR(trend_in(noisy(came_before, 400, 0.02, 0, 1)).possible.value().ratio, 1.4, 0.1);
    EXPECT_FALSE(trend_in(noisy(went_again, 400, 0.02, 0, 1)).is_slowdown());
}

TEST(Trend, ASlowdownThatIsMissedIsWithinTheBound) {
    int claims = 0;
    int false_claims = 0;
    for (unsigned seed = 0; seed < 300; ++seed) {
        const double size = 0.05 + 0.001 * seed;
        const Curve curve = [&](double x) { return 1 + size * (seed % 2 == 0 ? x : std::round(x)); };
        const auto bound = trend_in(noisy(curve, 60, 0.1, seed % 3 == 0 ? 0.8 : 0, seed)).none_above;
        claims += bound ? 1 : 0;
        false_claims += bound && *bound < 1 + size ? 1 : 0;
    }
    EXPECT_GT(claims, 100);
    EXPECT_LE(false_claims, 3);
}

TEST(Trend, NoIntervalIsAbsurd) {
    for (unsigned seed = 0; seed < 200; ++seed) {
        const Ratio ratio = trend_in(noisy(flat, 4 + seed % 12, 2, 0, seed)).ratio;
        EXPECT_LE(ratio.high.value_or(1) / ratio.low.value_or(1), 4) << seed;
    }
}

TEST(Trend, ASlowdownInTwoStepsIsTheLastLevelOverTheFirst) {
    const Curve curve = [](double x) { return (x < 0.02 ? 4 : 1) * (x < 0.2 ? 1 : 2) * (x < 0.5 ? 1 : 3); };
    const Trend trend = trend_in(noisy(curve, 200, 0.02, 0, 1));
    EXPECT_EQ(trend.shape, SeriesShape::step);
    ASSERT_EQ(trend.stages, 2);
    EXPECT_NEAR(trend.fit[2].time / trend.fit[1].time, 2, 0.05);
    EXPECT_NEAR(trend.fit[4].time / trend.fit[3].time, 3, 0.05);
    EXPECT_NEAR(static_cast<double>(trend.onset), 40, 1);
    EXPECT_NEAR(static_cast<double>(trend.end), 100, 1);
    EXPECT_THAT(trend.ratio.low.value(), testing::AllOf(testing::Gt(5.7), testing::Lt(6)));
    EXPECT_THAT(trend.ratio.high.value(), testing::AllOf(testing::Gt(6), testing::Lt(6.3)));
}

TEST(Trend, ASmallEarlierChangeDoesNotMoveTheOnsetOfALargeOne) {
    const Curve curve = [](double x) { return (x < 0.3 ? 1 : 1.1) * (x < 0.6 ? 1 : 20); };
    const Trend trend = trend_in(noisy(curve, 200, 0.01, 0, 1));
    EXPECT_EQ(trend.stages, 1);
    EXPECT_NEAR(static_cast<double>(trend.onset), 120, 1);
}

TEST(Trend, TheEndsOfItsFitAreItsRatioApart) {
    const std::vector<Curve> curves{
        [](double x) { return x < 0.05 ? 2 : 1; }, [](double x) { return x < 0.6 ? 1 : 1.5; },
        [](double x) { return 1 + 17 * x; }, [](double x) { return (x < 0.3 ? 1 : 2) * (x < 0.6 ? 1 : 3); },
        [](double x) { return (x < 0.3 ? 1.6 : 1) * (x < 0.7 ? 1 : 1.2); }};
    for (const Curve& curve : curves) {
        for (const std::size_t count : {100, 3000}) {
            const Trend trend = trend_in(noisy(curve, count, 0.02, 0, 1));
            EXPECT_NEAR(trend.fit.back().time / trend.fit.front().time, trend.ratio.ratio, 1e-9);
            EXPECT_EQ(trend.fit.back().point, count - 1);
            EXPECT_EQ(std::ranges::adjacent_find(trend.fit, std::greater_equal(), &Corner::point),
                      trend.fit.end());
        }
    }
}

TEST(Trend, TheFitOfATransientComesBack) {
    const Trend trend = trend_in(noisy([](double x) { return x > 0.3 && x < 0.5 ? 2 : 1; }, 200, 0.02, 0, 1));
    EXPECT_LT(trend.none_above.value(), 1.05);
    ASSERT_EQ(trend.fit.size(), 6);
    EXPECT_NEAR(trend.fit[2].time / trend.fit.front().time, trend.ratio.ratio, 1e-9);
    EXPECT_NEAR(trend.fit.back().time, trend.fit.front().time, 1e-9);
}

}  // namespace
}  // namespace backlash::stats
