#include "experiments/profile/stretches.hpp"

#include <gmock/gmock.h>

namespace backlash::experiments {
namespace {

/// Takes steps of the given lengths until there are enough, and gives the stretches that count.
std::vector<ProfileStretch> measured(const ProfileLength& length,
                                     const std::function<double(int)>& ms_of_step) {
    Stretches stretches(length, 0);
    std::int64_t ns = 0;
    for (int step = 0; !stretches.has_enough(ns, StepSource::backward); ++step) {
        const double ms = ms_of_step(step);
        ns += static_cast<std::int64_t>(ms * 1e6);
        for (int sample = 0; sample < 25; ++sample) stretches.add_sample(ns, {}, {}, 4);
        stretches.add_step(StepSource::optimizer,
                           {.end_ns = ns, .amounts = {0, 1, 1, ms, {0, ms / 3, ms / 3, ms / 3, 0}}});
    }
    stretches.pass_time(ns, true);
    std::vector<ProfileStretch> all;
    for (const Stretches::Closed& closed : stretches.take_closed()) {
        if (closed.stretch.stage == ProfileStage::measured) all.push_back(closed.stretch);
    }
    return all;
}

RankSteps sum_of(const std::vector<ProfileStretch>& stretches) {
    RankSteps sum;
    for (const ProfileStretch& stretch : stretches) sum.add(stretch.ranks.at(0));
    return sum;
}

TEST(Stretches, TheStepsThatWereAskedForFollowTheWarmUp) {
    const RankSteps sum = sum_of(measured({.steps = 7}, [](int step) {
        return step < 2 ? 5000 : step < 5 ? 300 : 100;
    }));
    EXPECT_EQ(sum.steps, 7);
    EXPECT_DOUBLE_EQ(sum.ms, 700);
}

TEST(Stretches, ASteadyJobIsDoneSoonAndASlowOneAtTheLimit) {
    EXPECT_NEAR(sum_of(measured({}, [](int) { return 100; })).ms, 10'000, 500);
    EXPECT_NEAR(sum_of(measured({}, [](int) { return 3000; })).ms, 30'000, 3000);
}

TEST(Stretches, TenTimesTheLengthAddsOnlyAFewStretches) {
    const auto count = [](double ms) { return measured({.ms = ms}, [](int) { return 100; }).size(); };
    EXPECT_LT(count(3600e3), count(360e3) + 250);
}

TEST(Stretches, AnOptimiserIsAwaitedThroughALongAccumulation) {
    constexpr std::int64_t second = 1'000'000'000;
    Stretches stretches({.steps = 2}, 0);
    std::int64_t ns = 0;
    const auto take = [&](StepSource source) {
        stretches.add_step(source, {.end_ns = ns += second, .amounts = {0, 1, 1, 1000}});
    };
    for (int batch = 0; batch < 16; ++batch) take(StepSource::backward);
    EXPECT_TRUE(stretches.has_enough(ns, StepSource::backward));
    EXPECT_FALSE(stretches.has_enough(ns, StepSource::optimizer));
    for (int step = 0; step < 5; ++step) take(StepSource::optimizer);
    EXPECT_TRUE(stretches.has_enough(ns, StepSource::optimizer));
}

TEST(Stretches, AJobWhoseStepsStopInTheWarmUpIsMeasuredWithoutThem) {
    constexpr std::int64_t second = 1'000'000'000;
    Stretches stretches({.ms = 5000}, 0);
    stretches.add_step(StepSource::backward, {.end_ns = second, .amounts = {0, 1, 1, 1000}});
    std::int64_t ns = second;
    while (!stretches.has_enough(ns, StepSource::backward) && ns < 1000 * second) {
        stretches.pass_time(ns += second);
    }
    EXPECT_LT(ns, 700 * second);
    EXPECT_FALSE(stretches.has_steps());
}

}  // namespace
}  // namespace backlash::experiments
