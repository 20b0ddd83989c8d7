#include "stats/warmup.hpp"

#include "tests/support/scratch.hpp"

namespace backlash::stats {
namespace {

TEST(Warmup, LastsAsLongAsTheSeriesSays) {
    EXPECT_EQ(warmup_length({1, 1.01, 0.99, 1, 1.02, 1, 1, 1}), 0);
    EXPECT_EQ(warmup_length({30, 1, 1, 1, 1, 1, 1, 1}), 1);
    EXPECT_EQ(warmup_length({9, 5, 3, 2, 1.2, 1, 1, 1, 1, 1, 4, 1, 1, 1}), 5);
    EXPECT_TRUE(is_still_warming({9, 8, 7, 6, 5, 4, 3, 2, 1}));
    EXPECT_FALSE(is_still_warming({9, 5, 2, 1, 1.1, 1, 1.1, 0.9, 1}));
}

TEST(Warmup, IsNoneWithinTheTolerance) {
    const Series ms{1.2, 1.1, 1, 1, 1, 1, 1, 1};
    EXPECT_EQ(warmup_length(ms), 2);
    EXPECT_EQ(warmup_length(ms, 0.15), 1);
    EXPECT_EQ(warmup_length(ms, 0.25), 0);
}

}  // namespace
}  // namespace backlash::stats
