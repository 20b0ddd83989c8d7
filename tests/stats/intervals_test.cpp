#include "stats/intervals.hpp"

#include <cmath>
#include <random>

#include "tests/support/scratch.hpp"

namespace backlash::stats {
namespace {

TEST(Statistics, TheIntervalIsTheSignTests) {
    EXPECT_EQ(median_interval({1, 2, 3, 4, 5}), std::nullopt);
    EXPECT_EQ(median_interval({6, 1, 2, 3, 4, 5})->low, 1);
    EXPECT_EQ(median_interval({1, 2, 3, 4, 5, 6, 7, 8, 9})->low, 2);
    EXPECT_EQ(median_interval({1, 2, 3, 4, 5, 6, 7, 8, 9})->high, 8);
    EXPECT_EQ(median({4, 1, 3, 2}), 2.5);
}

TEST(Statistics, APairedRatioCoversTheTruthOnAWanderingMachineWithOutliers) {
    std::mt19937 random(7);
    std::normal_distribution<double> normal;
    std::bernoulli_distribution is_outlier(0.1);
    int covered = 0;
    for (int run = 0; run < 1000; ++run) {
        Series slow;
        Series fast;
        double machine = 1;
        for (int round = 0; round < 20; ++round) {
            machine *= std::exp(0.3 * normal(random));
            const auto noise = [&] { return std::exp(0.05 * normal(random)) * (is_outlier(random) ? 5 : 1); };
            slow.push_back(3 * machine * noise());
            fast.push_back(machine * noise());
        }
        const Ratio ratio = paired_ratio(slow, fast);
        covered += *ratio.low <= 3 && 3 <= *ratio.high ? 1 : 0;
    }
    EXPECT_GE(covered, 945);
    EXPECT_LE(covered, 980);  // the sign test's level for 20 samples is 95.9%
}

}  // namespace
}  // namespace backlash::stats
