#include "stats/descriptive.hpp"

#include "tests/support/scratch.hpp"

namespace backlash::stats {
namespace {

TEST(Quantile, InterpolatesAndReachesBothEnds) {
    const Series samples{40, 10, 50, 30, 20};
    EXPECT_EQ(quantile(samples, 0), 10);
    EXPECT_EQ(quantile(samples, 0.375), 25);
    EXPECT_EQ(quantile(samples, 1), 50);
    EXPECT_THROW(quantile({}, 0.5), std::invalid_argument);
}

TEST(InterquartileMean, LeavesOutAQuarterAtEachEnd) {
    EXPECT_EQ(interquartile_mean({1000, 2, 3, 4, 7, -50, 1, 9}), 4);
    EXPECT_EQ(interquartile_mean({5}), 5);
}

}  // namespace
}  // namespace backlash::stats
