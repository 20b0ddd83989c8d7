#include "analyzers/unjudged.hpp"

#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

std::vector<std::string> reasons_in(const Report& report) {
    std::vector<std::string> reasons;
    for (const Unjudged& one : unjudged_in(report)) reasons.emplace_back(name_of(one.reason));
    return reasons;
}

CompareResult compared_with(std::size_t same, std::size_t unresolved, Ratio size = {1.015, 0.99, 1.04}) {
    CompareResult compared{.cases = {{.id = "layer", .passes = {{"fwd", {}}}}}};
    compared.changes.assign(same, {.verdict = Verdict::same});
    compared.changes.insert(compared.changes.end(), unresolved,
                            {.ratio = size.ratio, .low = size.low, .high = size.high, .threshold = 0.02});
    return compared;
}

TEST(Unjudged, AFewPassesNearTheThresholdAreLetThrough) {
    EXPECT_TRUE(reasons_in({.result = compared_with(1, 2)}).empty());
    EXPECT_TRUE(reasons_in({.result = compared_with(20, 10)}).empty());
    EXPECT_THAT(reasons_in({.result = compared_with(0, 1)}), ElementsAre("mostly_unresolved"));
    EXPECT_THAT(reasons_in({.result = compared_with(1, 20)}), ElementsAre("mostly_unresolved"));
    EXPECT_TRUE(reasons_in({.result = compared_with(0, 1), .shards = ShardsReport{2, 1}}).empty());
}

TEST(Unjudged, OnePassThatIsProbablyFarSlowerIsNot) {
    EXPECT_THAT(reasons_in({.result = compared_with(9, 1, {1.5})}), ElementsAre("probably_slower"));
    EXPECT_THAT(reasons_in({.result = compared_with(9, 1, {1.3, 0.95, 1.8})}),
                ElementsAre("probably_slower"));
    EXPECT_TRUE(reasons_in({.result = compared_with(9, 1, {1.1, 0.6, 2})}).empty());
    EXPECT_TRUE(reasons_in({.result = compared_with(9, 1, {0.5})}).empty());
}

TEST(Unjudged, ABisectionMustConfirm) {
    const auto reasons_for = [](BisectAnswer answer, const CompareResult& ends) {
        return reasons_in({.result = BisectResult{{.bisect = {.answer = answer}}, ends}});
    };
    EXPECT_THAT(reasons_for(BisectAnswer::unconfirmed, compared_with(1, 0)), ElementsAre("unconfirmed"));
    EXPECT_THAT(reasons_for(BisectAnswer::cut_short, compared_with(1, 0)), ElementsAre("cut_short"));
    EXPECT_THAT(reasons_for(BisectAnswer::unresolved, compared_with(0, 2)), ElementsAre("mostly_unresolved"));
    EXPECT_TRUE(reasons_for(BisectAnswer::culprit, compared_with(0, 2)).empty());
}

TEST(Unjudged, ASoakMustBeLongEnoughAndWholeAndAWatchNeedNot) {
    SoakResult soak;
    soak.series.emplace_back().shape = SeriesShape::too_short;
    EXPECT_THAT(reasons_in({.complete = false, .result = soak}), ElementsAre("too_short", "cut_short"));
    EXPECT_TRUE(reasons_in({.command = "watch", .complete = false, .result = WatchResult{}}).empty());
}

}  // namespace
}  // namespace backlash::analyzers
