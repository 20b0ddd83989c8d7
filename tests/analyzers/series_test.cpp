#include <cmath>

#include "analyzers/drift/growth.hpp"
#include "tests/support/noise.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

MemoryCourse course_in(const Curve& mebibytes) {
    Series bytes;
    for (const double second : counting(200)) {
        const double passing_buffer = static_cast<int>(second) % 3 == 1 ? 0 : 20;
        bytes.push_back((100 + passing_buffer + mebibytes(second / 200)) * (1 << 20));
    }
    return find_growth(counting(200), bytes);
}

TEST(Growth, ALeakKeepsItsPaceAndACacheLevelsOff) {
    const MemoryCourse leak = course_in([](double x) { return 200 * std::max(x - 0.3, 0.0); });
    EXPECT_EQ(leak.growth, Growth::growing);
    EXPECT_NEAR(leak.bytes_per_second / (1 << 20), 1, 0.05);
    EXPECT_EQ(course_in([](double x) { return 300 * (1 - std::exp(-8 * x)); }).growth, Growth::levelled);
    EXPECT_EQ(course_in([](double x) { return 300 * std::min(x, 0.7); }).growth, Growth::levelled);
    EXPECT_EQ(course_in([](double x) { return x < 0.85 ? 0 : 64; }).growth, Growth::unsettled);
    EXPECT_EQ(course_in([](double) { return 0; }).growth, Growth::flat);
}

}  // namespace
}  // namespace backlash::analyzers
