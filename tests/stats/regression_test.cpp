#include "stats/regression.hpp"

#include <cmath>

#include "tests/support/logs.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::stats {
namespace {

/// A control that is `factor` times slower from one point to another.
Series control(int from, int to, double factor) {
    Series values;
    for (int i = 0; i < 240; ++i) {
        values.push_back((i >= from && i < to ? factor : 1) * jitter(i + 1000 * from));
    }
    return values;
}

const Series cores = control(40, 100, 1.5);
const Series memory = control(150, 240, 1.3);

Series job(double of_cores, double of_memory) {
    Series times;
    for (std::size_t i = 0; i < cores.size(); ++i) {
        times.push_back(std::pow(cores[i], of_cores) * std::pow(memory[i], of_memory));
    }
    return times;
}

TEST(Regression, FindsThePowersDespiteOutliersAndGaps) {
    Series times = job(0.6, 0.3);
    times[10] = 50;
    times[200] = NAN;
    const Adjustment adjustment = regress_on({cores, memory}, times);
    EXPECT_THAT(adjustment.powers,
                ElementsAre(testing::DoubleNear(0.6, 0.02), testing::DoubleNear(0.3, 0.02)));
    EXPECT_NEAR(times[50] / adjustment.divisor[50], 1, 0.02);
}

TEST(Regression, GivesTheControlsNoMoreThanAllAndNoLessThanNothing) {
    EXPECT_THAT(regress_on({cores}, job(3, 0)).powers, ElementsAre(1));
    EXPECT_THAT(regress_on({cores}, job(-1, 0)).powers, ElementsAre(0));
    const Series powers = regress_on({cores, memory}, job(1, 1)).powers;
    EXPECT_NEAR(powers[0] + powers[1], 1, 1e-9);
}

}  // namespace

}  // namespace backlash::stats
