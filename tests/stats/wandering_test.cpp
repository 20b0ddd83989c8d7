#include "stats/wandering.hpp"

#include "stats/change_points.hpp"
#include "tests/support/noise.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::stats {
namespace {

Estimate rise_along(const Series& times) {
    const Change line{.shape = SeriesShape::ramp, .last = times.size() - 1};
    return estimate_change(logarithms(times), {line.progress(times.size())}, 0, chance_of_a_false_change);
}

TEST(Wandering, AnIntervalHoldsTheTruthWhateverTheCorrelation) {
    for (const double correlation : {0.0, 0.6, 0.95}) {
        int misses = 0;
        for (unsigned seed = 0; seed < 200; ++seed) {
            const Estimate rise = rise_along(noisy(flat, 40, 0.05, correlation, seed, no_outliers));
            misses += std::abs(rise.size) > rise.margin ? 1 : 0;
        }
        EXPECT_LE(misses, 6) << correlation;
    }
}

TEST(Wandering, CostsLittleWhereALongSeriesShowsNone) {
    const Estimate rise =
        rise_along(noisy([](double x) { return std::exp(x); }, 250, 0.05, 0, 1, no_outliers));
    const double by_least_squares = 2.58 * 0.05 * std::sqrt(12.0 / 250);
    EXPECT_NEAR(rise.size, 1, 0.03);
    EXPECT_THAT(rise.margin / by_least_squares, testing::AllOf(testing::Gt(0.9), testing::Lt(2)));
}

}  // namespace
}  // namespace backlash::stats
