#include "analyzers/changes/stalls.hpp"

#include <cmath>
#include <deque>
#include <random>

#include "analyzers/analysis.hpp"
#include "analyzers/changes/bisect/search.hpp"
#include "reports/wording/wording.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

struct MadeUpKernel {
    double ms = 1;
    double stall_ms = 0;
    int one_in = 1;
    bool counts = false;  // it stalls at fixed counts, and not at random
    double slow_start_ms = 0;
};

/// A neighbour takes the CPU in bursts, which shows as waiting. A host takes it now and then, which does not.
class SharedHost {
public:
    explicit SharedHost(unsigned seed) : random_(seed) {}

    Pair play(const MadeUpKernel& base, const MadeUpKernel& changed, double long_ms) {
        Pair pair;
        Turns& before = pair.base.side.turns["bwd"];
        Turns& after = pair.new_.side.turns["bwd"];
        if (long_ms > 0) before.costs = after.costs = TurnCosts{};
        for (int round = 1; round <= (long_ms > 0 ? long_ms : 15); ++round) {
            before.add(turn(base, round));
            after.add(turn(changed, round));
            pair.seconds += (before.ms.back() + after.ms.back()) / 1000;
        }
        pair.seconds += 0.05;
        return pair;
    }

    PassChange compare(const MadeUpKernel& base, const MadeUpKernel& changed) {
        std::deque<Pair> played;
        Pairs pairs;
        double long_ms = 0;
        for (double seconds = 0;; seconds += played.back().seconds) {
            pairs.push_back(&played.emplace_back(play(base, changed, long_ms)));
            PassChange change = change_of("bwd", pairs, plan);
            long_ms = long_pair_ms(change, is_settled(change), plan, {budget_ms, 1000 * seconds});
            if ((is_settled(change) && !awaits_long_pair(change, long_ms)) || seconds > budget_ms / 1000) {
                return change;
            }
        }
    }

    int count(Verdict verdict, const MadeUpKernel& base, const MadeUpKernel& changed, int runs) {
        int found = 0;
        for (int run = 0; run < runs; ++run) found += compare(base, changed).verdict == verdict ? 1 : 0;
        return found;
    }

    static constexpr double budget_ms = 30'000;
    ComparePlan plan{.cases = {{.id = "layer"}}, .passes = 1, .has_long_pairs = true};
    bool steals = true;

private:
    bool chance(double probability) {
        return std::bernoulli_distribution(std::min(probability, 1.0))(random_);
    }

    TurnSample turn(const MadeUpKernel& kernel, int round) {
        double ms = kernel.ms * std::exp(0.02 * std::normal_distribution()(random_));
        if (kernel.counts ? round % kernel.one_in == 0 : chance(1.0 / kernel.one_in)) ms += kernel.stall_ms;
        if (round == 2) ms += kernel.slow_start_ms;
        if (chance(0.02)) in_burst_ = !in_burst_;
        const double waited_ms = in_burst_ && chance(ms / 4) ? 4 : 0;
        const double stolen_ms = steals && chance(ms / 500) ? std::exponential_distribution(0.1)(random_) : 0;
        return {.pace = {ms + waited_ms + stolen_ms}, .waited_ms = waited_ms};
    }

    std::mt19937 random_;
    bool in_burst_ = false;
};

TEST(Stalls, ThoseThatAddATenthAreFoundWhetherFrequentOrRare) {
    SharedHost host(1);
    for (const int one_in : {5, 25, 200}) {
        for (const bool counts : {false, true}) {
            EXPECT_GE(host.count(Verdict::slower, {}, {1, 0.1 * one_in, one_in, counts}, 10), 9) << one_in;
        }
    }
}

TEST(Stalls, TheChangeIsThatOfTheTotalAndSaysHowTheyCome) {
    const PassChange change = SharedHost(2).compare({}, {1, 20, 25, true});
    EXPECT_EQ(change.verdict, Verdict::slower);
    EXPECT_LT(change.low, 1.8);
    EXPECT_GT(change.high, 1.8);
    EXPECT_NEAR(change.ratio, 1.8, 0.06);
    EXPECT_NEAR(change.stalls.value().ms.value(), 20, 1);
    EXPECT_NEAR(change.stalls.value().one_in.value(), 25, 4);  // a pair has about six, give or take one
}

TEST(Stalls, LosingThemIsAnImprovement) {
    const PassChange change = SharedHost(3).compare({1, 20, 25, true}, {});
    EXPECT_EQ(change.verdict, Verdict::faster);
    EXPECT_NEAR(change.ratio, 1 / 1.8, 0.03);
}

TEST(Stalls, AFasterTypicalExecutionDoesNotHideThem) {
    EXPECT_EQ(SharedHost(4).compare({}, {0.9, 20, 25}).verdict, Verdict::slower);
}

TEST(Stalls, NorDoesASlowerOneHideThatTheyAreGone) {
    EXPECT_EQ(SharedHost(9).compare({1, 10, 50, true}, {1.05}).verdict, Verdict::faster);
}

TEST(Stalls, TheMachinesAndThoseOfBothSidesAndASlowStartAreNoChange) {
    SharedHost host(5);
    EXPECT_GE(host.count(Verdict::same, {}, {}, 100), 99);
    EXPECT_EQ(host.count(Verdict::same, {1, 20, 25, true}, {1, 20, 25, true}, 10), 10);
    EXPECT_EQ(host.count(Verdict::slower, {1, 20, 25}, {1, 20, 25}, 10), 0);
    EXPECT_EQ(host.count(Verdict::same, {}, {.slow_start_ms = 200}, 10), 10);
}

TEST(Stalls, UnderASmallThresholdFrequentOnesAreFoundAndOneHiccupIsNotPursued) {
    SharedHost host(7);
    host.plan.threshold = 0.005;
    host.steals = false;
    EXPECT_EQ(host.count(Verdict::slower, {}, {1, 0.8, 100, true}, 10), 10);
    const PassChange change = host.compare({}, {1, 9, 1000, true});
    EXPECT_EQ(change.verdict, Verdict::same);
    EXPECT_EQ(change.long_pairs, 1);
}

TEST(Stalls, SameComesWithTheRarestThatWouldHaveShown) {
    const PassChange change = SharedHost(6).compare({}, {});
    EXPECT_EQ(change.verdict, Verdict::same);
    EXPECT_GE(change.rarest_stall, 450);
}

TEST(Stalls, ABisectionFollowsThem) {
    SharedHost host(7);
    BisectPlan plan{{"0"}, {}, {{"bwd"}}, SharedHost::budget_ms};
    for (int i = 1; i <= 16; ++i) plan.commits.push_back({std::to_string(i), "", {std::to_string(i - 1)}});
    const auto kernel_at = [](const std::string& id) {
        return MadeUpKernel{1, std::stoi(id) >= 11 ? 5.0 : 0, 50};
    };
    Record record{{Header{.command = "bisect"}, host.plan, plan}};
    search_commits(host.plan, plan, [&](const SampleRequest& wanted) {
        BisectSample sample{
            wanted.stage, wanted.base, wanted.commit, 0,
            host.play(kernel_at(wanted.base), kernel_at(wanted.commit), wanted.long_ms.value_or("bwd", 0))};
        record.entries.emplace_back(sample);
        return sample;
    });
    const Report report = analyse(record);
    EXPECT_EQ(report.as<BisectResult>()->culprit, "11");
    EXPECT_THAT(reports::in_words(report.findings.at(0).summary), HasSubstr("stalls add"));
}

TEST(Stalls, InTwoLogsTheyCountIfTheyRecur) {
    const auto change_with = [](double stall_ms, std::size_t one_in) {
        std::mt19937 random(8);
        std::normal_distribution<double> step(10, 0.1);
        Pair pair;
        for (std::size_t i = 1; i <= 1000; ++i) {
            pair.base.side.turns["step"].add({{step(random)}});
            pair.new_.side.turns["step"].add({{step(random) + (i % one_in == 0 ? stall_ms : 0)}});
        }
        return change_of(
            "step", {&pair},
            {.base = {.kind = SideKind::saved}, .cases = {{.id = "log"}}, .passes = 1, .of_logs = true});
    };
    EXPECT_EQ(change_with(200, 25).verdict, Verdict::slower);
    EXPECT_NEAR(change_with(200, 25).ratio, 1.8, 0.02);
    EXPECT_NE(change_with(8000, 600).verdict, Verdict::slower);
}

}  // namespace
}  // namespace backlash::analyzers
