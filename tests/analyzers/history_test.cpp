#include <random>

#include "analyzers/analysis.hpp"
#include "analyzers/history/commit_line.hpp"
#include "reports/wording/wording.hpp"
#include "tests/support/noise.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

using Level = std::function<double(int)>;

class MadeUpHistory {
public:
    explicit MadeUpHistory(int commits = 200) {
        for (int i = 0; i < commits; ++i) plan.commits.push_back({std::to_string(i)});
    }

    /// With 1% of noise, and 1 time in 30 an outlier.
    HistorySeries& add(const Level& level, const std::string& pass = "time") {
        HistorySeries& series = all_.emplace_back(
            HistorySeries{"cpu", pass == "time" ? std::to_string(all_.size()) : "layer", pass, {"jit"}});
        for (std::size_t i = 0; i < plan.commits.size(); ++i) {
            const double outlier = random_() % 30 == 0 ? 1.05 + static_cast<double>(random_() % 40) / 100 : 1;
            series.commits.push_back(i);
            series.ms.push_back(level(static_cast<int>(i)) * outlier * std::exp(0.01 * normal()));
            series.impls.push_back(0);
        }
        return series;
    }

    /// Each commit against the one before, on a machine whose speed jumps about.
    void add_chain(const Level& level) {
        HistorySeries& series = add([&](int) { return std::exp(0.3 * normal()); });
        for (int i = 0; i < std::ssize(plan.commits); ++i) {
            series.links.push_back({level(i) / level(i - 1) * std::exp(0.002 * normal()), 0.002});
        }
    }

    /// Each commit against the first, as in a backfill.
    void add_against_the_first(const Level& level, double error) {
        HistorySeries& series = add(level);
        for (int i = 0; i < std::ssize(plan.commits); ++i) {
            series.ms[i] = level(i) / level(0) * std::exp(error * normal());
            series.links.push_back({series.ms[i], error, "0"});
        }
    }

    Report show() const {
        Record record{{Header{.command = "history"}, plan}};
        record.entries.insert(record.entries.end(), all_.begin(), all_.end());
        return analyse(record);
    }

    double normal() { return std::normal_distribution()(random_); }

    HistoryPlan plan;

private:
    std::mt19937 random_{7};
    std::vector<HistorySeries> all_;
};

Level steps(const std::map<int, double>& factors) {
    return [=](int commit) {
        double ms = 1;
        for (const auto& [at, factor] : factors) ms *= commit >= at ? factor : 1;
        return ms;
    };
}

/// Each as its shape, its status and, for a step, the tens of its commit.
std::vector<std::string> changes_in(const MadeUpHistory& history) {
    std::vector<std::string> changes;
    const Report report = history.show();
    for (const SeriesHistory& series : report.as<HistoryResult>()->history.series) {
        for (const HistoryChange& change : series.changes) {
            changes.push_back((change.shape == ChangeShape::step
                                   ? std::to_string((std::stoi(change.commit) + 1) / 10 * 10)
                                   : "creep") +
                              " " + name_of(change.status));
        }
    }
    return changes;
}

TEST(History, CommitsWithOneBaseShowAStepThatIsLostBetweenNeighboursAndItIsNoCreep) {
    MadeUpHistory history(40);
    history.plan.threshold = 0.01;
    for (int i = 0; i < 10; ++i) history.add_against_the_first(steps({{23, 1.03}}), 0.005);
    EXPECT_THAT(changes_in(history), testing::AllOf(testing::SizeIs(10), testing::Each("20 open")));
    MadeUpHistory creeping(40);
    creeping.plan.threshold = 0.01;
    for (int i = 0; i < 10; ++i) {
        creeping.add_against_the_first([](int commit) { return 1 + commit * 0.001; }, 0.005);
    }
    EXPECT_THAT(changes_in(creeping), testing::AllOf(testing::SizeIs(10), testing::Each("creep open")));
}

TEST(HistorySteps, AreFoundWithinOneCommit) {
    MadeUpHistory history;
    for (int at = 10; at < 190; at += 2) history.add(steps({{at, 1.05}}));
    const Report report = history.show();
    const auto is_right = [](const Finding& finding) {
        return finding.commit &&
               std::abs(std::stoi(*finding.commit) - 10 - 2 * std::stoi(*finding.case_)) <= 1;
    };
    EXPECT_GE(std::ranges::count_if(report.findings, is_right), 86);
    EXPECT_LE(report.findings.size(), 90);
}

TEST(HistorySteps, AreNotMadeOfOutliersOrOfAMachineThatChangesFromDayToDay) {
    MadeUpHistory history;
    double day = 1;
    for (int series = 0; series < 200; ++series) history.add(steps({}));
    for (int series = 0; series < 20; ++series) {
        history.add(
            [&](int commit) { return day = commit % 8 == 0 ? std::exp(0.05 * history.normal()) : day; });
    }
    EXPECT_THAT(changes_in(history), IsEmpty());
}

TEST(HistorySteps, ThatWereFixedAreApartFromThoseStillOpen) {
    MadeUpHistory history;
    history.add(steps({{40, 1.1}, {80, 1.2}, {120, 1 / 1.1}}));
    history.add(steps({{40, 1.1}, {80, 1.1}, {120, 0.7}, {160, 1.1}}));
    EXPECT_THAT(changes_in(history),
                ElementsAre("40 fixed", "80 open", "120 fix", "40 fixed", "80 fixed", "120 fix", "160 open"));
}

TEST(HistorySteps, AtOneCommitAreOneGroup) {
    MadeUpHistory history;
    history.add(steps({{40, 1.2}}));
    history.add(steps({{40, 1.5}, {120, 1.2}}));
    const std::vector<ChangeGroup> groups = history.show().as<HistoryResult>()->history.groups;
    ASSERT_EQ(groups.size(), 2);
    EXPECT_EQ(groups[0].commit, "40");
    EXPECT_EQ(groups[0].members.size(), 2);
    EXPECT_EQ(groups[0].members.front().series, 1);
    EXPECT_EQ(groups[1].to_accept, "backlash history accept 120");
}

TEST(HistorySteps, AtTheLastCommitAreADoubt) {
    MadeUpHistory history(30);
    history.add(steps({{29, 1.5}}));
    EXPECT_THAT(changes_in(history), IsEmpty());
    EXPECT_EQ(history.show().unresolved.size(), 1);
}

TEST(HistorySteps, ComeWithTheirChangeOfImplementation) {
    MadeUpHistory history;
    HistorySeries& series = history.add(steps({{100, 1.3}}));
    series.impl_names = {"jit:avx2", "gemm:jit"};
    std::fill(series.impls.begin() + 100, series.impls.end(), 1);
    EXPECT_EQ(reports::in_words(history.show().findings.at(0).causes.at(0).evidence),
              "it changed from jit:avx2 to gemm:jit");
}

TEST(HistoryCreep, IsToldFromAStepAlsoBesideOneAndIsAcceptedByItself) {
    MadeUpHistory history;
    history.add([](int commit) { return std::pow(1.001, commit) * (commit >= 100 ? 1.1 : 1); });
    EXPECT_THAT(changes_in(history), ElementsAre("100 open", "creep open"));
    history.plan.acceptances = {{"100"}, {"120", "", true}};
    EXPECT_THAT(changes_in(history), ElementsAre("100 accepted", "creep open"));
    history.plan.acceptances = {{"199", "", true}};
    EXPECT_THAT(changes_in(history), ElementsAre("100 open", "creep accepted"));
}

TEST(HistoryCreep, OfAFewCommitsBlamesNoneOfThem) {
    MadeUpHistory history;
    history.add([](int commit) { return std::pow(1.01, std::clamp(commit - 100, 0, 12)); });
    EXPECT_THAT(changes_in(history), ElementsAre("creep open"));
}

TEST(HistoryGap, WidensWhereOnlyForwardGained) {
    MadeUpHistory history;
    history.add(steps({{100, 0.8}}), "fwd");
    history.add(steps({}), "bwd");
    const Report report = history.show();
    ASSERT_EQ(report.findings.size(), 2);
    EXPECT_EQ(report.findings[0].kind, FindingKind::gap);
    EXPECT_NEAR(*report.findings[0].ratio, 1.25, 0.01);
}

TEST(HistoryChain, ShowsStepsAndCreepAndTakesItsRandomWalkForNeither) {
    MadeUpHistory history;
    for (int series = 0; series < 100; ++series) history.add_chain(steps({}));
    history.add_chain(steps({{199, 1.03}}));
    history.add_chain([](int commit) { return std::pow(1.002, commit); });
    EXPECT_THAT(changes_in(history), ElementsAre("200 open", "creep open"));
}

TEST(HistoryChain, DoesNotCompoundRatiosToOneFixedBase) {
    MadeUpHistory history(30);
    HistorySeries& series = history.add(steps({}));
    for (int i = 0; i < 30; ++i) {
        series.links.push_back({i < 10 ? 1 : 1.05, 0.002, "", "baseline", std::to_string(i)});
    }
    EXPECT_THAT(changes_in(history), ElementsAre("10 open"));
}

TEST(CommitLine, FollowsAncestryAndLeavesOutOtherBranches) {
    const std::vector<Commit> ancestry{
        {"a"}, {"b", "", {"a"}}, {"x", "", {"a"}}, {"y", "", {"x"}}, {"merge", "", {"b", "y"}}};
    const auto line = [&](const std::vector<Commit>& stored, const std::string& tip) {
        std::string ids;
        for (const Commit& commit : line_of_commits(stored, ancestry, tip)) ids += commit.id + " ";
        return ids;
    };
    EXPECT_EQ(line({{"merge"}, {"y"}, {"x"}, {"b"}, {"a"}}, "merge"), "a b merge ");
    EXPECT_EQ(line({{"y"}, {"x"}, {"b"}, {"a"}}, "y"), "a x y ");
    EXPECT_EQ(line({{"old"}, {"b"}, {"gone"}, {"a"}}, "a"), "old a b gone ");
}

TEST(History, AChangeFarBeyondAnyNoiseIsARegressionAtOnce) {
    for (const auto& [commits, slow] : {std::pair(40, 2), {40, 1}, {8, 2}, {4, 2}, {2, 1}}) {
        MadeUpHistory made(commits);
        made.add(steps({{commits - slow, 10}}));
        const Report report = made.show();
        ASSERT_EQ(report.findings.size(), 1) << slow << " of " << commits;
        EXPECT_EQ(report.findings[0].commit, std::to_string(commits - slow));
        EXPECT_NEAR(report.findings[0].ratio.value(), 10, 0.5);
        EXPECT_EQ(report.findings[0].low.has_value(), commits >= 8);
    }
}

TEST(History, AShortOneFromAMachineThatWandersRarelyHasAFinding) {
    int with_findings = 0;
    for (unsigned seed = 0; seed < 300; ++seed) {
        const std::size_t commits = 10 << seed % 4;
        MadeUpHistory made(static_cast<int>(commits));
        made.add([](int) { return 1; }).ms =
            noisy(flat, commits, 0.05, std::array{0.5, 0.9, 0.97}.at(seed % 3), seed, no_outliers);
        with_findings += made.show().findings.empty() ? 0 : 1;
    }
    EXPECT_LE(with_findings, 9);
}

}  // namespace
}  // namespace backlash::analyzers
