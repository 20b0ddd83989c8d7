#include "experiments/compare/case_pairs.hpp"

#include <gmock/gmock.h>

#include "tests/support/scratch.hpp"

namespace backlash::experiments {
namespace {

/// Pairs of a second each, whose ratios lie evenly around a given one.
class SpendingABudget : public testing::Test {
protected:
    CasePairs measured(double ratio, double scatter, double budget_seconds) {
        source.base.cases = source.new_.cases = {{"case", {"fwd"}}};
        source.of_commands = [=, count = 0](const PairRequest& /*request*/) mutable {
            constexpr std::array offsets{-1.0, 0.5, 0.0, 1.0, -0.5};
            Pair pair{.seconds = 1};
            pair.base.side.turns["fwd"].ms = {1};
            pair.new_.side.turns["fwd"].ms = {ratio + scatter * offsets.at(count++ % offsets.size())};
            return pair;
        };
        CasePairs paired(source, plan, 0, {.budget_ms = 1000 * budget_seconds, .seeks_places = false});
        paired.measure(recorder, progress);
        return paired;
    }

    ScratchFolder folder;
    PairSource source;
    ComparePlan plan{.cases = {{.id = "case"}}, .passes = 1};
    Recorder recorder{folder.path() / "r.jsonl", "compare"};
    Progress progress;
};

TEST_F(SpendingABudget, TimeThatOthersLeftSettlesAnOpenVerdictAndNoMoreIsTaken) {
    CasePairs paired = measured(1, 0.03, 10);
    ASSERT_EQ(paired.spent_ms(), 10'000);
    ASSERT_TRUE(paired.ms_to_settle());
    paired.settle(90'000, recorder, progress);
    EXPECT_FALSE(paired.ms_to_settle());
    EXPECT_THAT(paired.spent_ms(), testing::AllOf(testing::Gt(10'000), testing::Lt(50'000)));
}

TEST_F(SpendingABudget, AVerdictThatIsOutOfReachGetsNone) {
    CasePairs paired = measured(1, 0.2, 10);
    ASSERT_TRUE(paired.ms_to_settle());
    paired.settle(30'000, recorder, progress);
    EXPECT_EQ(paired.spent_ms(), 10'000);
}

TEST_F(SpendingABudget, AVagueSizeIsNarrowedWithinTheCasesOwnBudget) {
    CasePairs paired = measured(1.4, 0.25, 100);
    ASSERT_TRUE(paired.is_slower() && paired.has_vague_size());
    paired.narrow(1e6, recorder, progress);
    EXPECT_FALSE(paired.has_vague_size());
    EXPECT_LT(paired.spent_ms(), 100'000);
}

}  // namespace
}  // namespace backlash::experiments
