#include <gmock/gmock.h>

#include "analyzers/analysis.hpp"
#include "reports/wording/wording.hpp"

namespace backlash::analyzers {
namespace {

using testing::HasSubstr;

/// A search in which `layout` seemed to give 1.3x.
class Tuning : public testing::Test {
protected:
    using enum RemedyPair::Purpose;

    void add_pair(RemedyPair::Purpose purpose, std::optional<std::string> remedy,
                  std::vector<std::string> names, double speedup, double gradients_apart = 0) {
        record.entries.emplace_back(RemedyPair{.purpose = purpose,
                                               .remedy = std::move(remedy),
                                               .new_ = std::move(names),
                                               .base_ms = {100 * speedup, 101 * speedup},
                                               .new_ms = {101, 100},
                                               .difference = StepDifference{0, gradients_apart, 0}});
    }

    void confirm_with(const Series& speedups) {
        add_pair(screen, "layout", {"layout"}, 1.3);
        record.entries.emplace_back(RemedyChoice{{"layout"}});
        for (const double speedup : speedups) add_pair(confirm, {}, {"layout"}, speedup);
    }

    TuningReport tuning() const { return analyse(record).as<TuningResult>()->tuning; }

    Record record{
        {Header{.command = "tune"}, ProfilePlan{}, TunePlan{},
         JobRemedy{.name = "layout", .environment = {{"NAME", "value"}}, .model_code = "model.float()"},
         JobRemedy{.name = "untried"}, End{}}};
};

TEST_F(Tuning, TheSpeedUpIsThatOfTheFreshPairsAlone) {
    confirm_with({1.09, 1.1, 1.11, 1.1});
    const TuningReport report = tuning();
    EXPECT_NEAR(report.speedup, 1.1, 0.001);
    EXPECT_NEAR(report.low, 1.087, 0.001);
    EXPECT_EQ(report.environment.at("NAME"), "value");
    EXPECT_THAT(report.code, HasSubstr("def tune_model(model):\n    model.float()\n"));
    EXPECT_NEAR(report.tried.at(0).speedup.value(), 1.3, 0.001);
    EXPECT_EQ(report.tried.at(1).outcome, RemedyOutcome::no_time);
}

TEST_F(Tuning, WhatOnlyTheSearchLikedIsNotClaimed) {
    confirm_with({0.97, 1.08, 1.01, 1.06});
    EXPECT_EQ(tuning().code, "");
    EXPECT_FALSE(tuning().tried.at(0).kept);
    EXPECT_THAT(reports::headline_of(analyse(record)), HasSubstr("Nothing helped"));
}

TEST_F(Tuning, GradientsMayDifferByWhatRoundingDoesToThatJobAndNoMore) {
    const auto outcome_with = [&](double by_rounding, double by_remedy) {
        const Record before = record;
        add_pair(screen, "layout", {"layout"}, 1.3, by_remedy);
        add_pair(check, {}, {}, 1, by_rounding);
        add_pair(check, "layout", {"layout"}, 1.3, by_remedy);
        const RemedyOutcome outcome = tuning().tried.at(0).outcome;
        record = before;
        return outcome;
    };
    EXPECT_EQ(outcome_with(0.02, 0.03), RemedyOutcome::unconfirmed);
    EXPECT_EQ(outcome_with(1e-5, 0.03), RemedyOutcome::other_results);
    EXPECT_EQ(outcome_with(0.02, 0.3), RemedyOutcome::other_results);
    EXPECT_EQ(outcome_with(0.3, 0.3), RemedyOutcome::unchecked);
}

}  // namespace
}  // namespace backlash::analyzers
