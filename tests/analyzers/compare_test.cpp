#include <cmath>
#include <functional>
#include <random>

#include "analyzers/analysis.hpp"
#include "analyzers/changes/differences.hpp"
#include "reports/wording/wording.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

struct Noise {
    const char* name;
    double skew;      // of each sample, as the sigma of a log-normal
    double bursts;    // the chance that a burst starts, in which samples take up to three times as long
    double wander;    // the step of a slow, autocorrelated change of the machine's speed
    double bad_pair;  // the chance that a process is 30% slower than its kind
};

/// Makes pairs of processes, each with a bias of its own, that take turns on one noisy machine.
class NoisyMachine {
public:
    NoisyMachine(Noise noise, unsigned seed) : noise_(noise), random_(seed) {}

    Pair play(const Named<double>& true_ratios) {
        Pair pair{.seconds = 0.2};
        for (const auto& [pass, ratio] : true_ratios) {
            const double base_bias = bias();
            const double new_bias = bias() * ratio;
            const bool base_first = chance(0.5);
            for (int turn = 0; turn < 24; ++turn) {
                const bool is_base = (turn % 2 == 0) == base_first;
                Turns& turns = (is_base ? pair.base : pair.new_).side.turns[pass];
                turns.min_ms = turns.ms.emplace_back(sample() * (is_base ? base_bias : new_bias));
            }
        }
        return pair;
    }

private:
    bool chance(double probability) { return std::bernoulli_distribution(probability)(random_); }
    double normal() { return std::normal_distribution()(random_); }
    double bias() { return std::exp(0.005 * normal()) * (chance(noise_.bad_pair) ? 1.3 : 1); }

    double sample() {
        level_ = 0.95 * level_ + noise_.wander * normal();
        in_burst_ = chance(in_burst_ ? 0.7 : noise_.bursts);
        return std::exp(level_ + noise_.skew * std::abs(normal())) *
               (in_burst_ ? std::uniform_real_distribution(1.0, 3.0)(random_) : 1);
    }

    Noise noise_;
    std::mt19937 random_;
    double level_ = 0;
    bool in_burst_ = false;
};

ComparePlan plan_for(std::size_t passes) {
    return {.base = {.kind = SideKind::worker},
            .new_ = {.kind = SideKind::worker},
            .cases = {{.id = "case"}},
            .passes = passes};
}

/// Looks after every pair, as the launcher does, until `stop` says so.
PassChange follow(NoisyMachine& machine, double ratio, const ComparePlan& plan,
                  const std::function<bool(const PassChange&)>& stop) {
    constexpr std::size_t most_pairs = 30;
    std::vector<Pair> played;
    played.reserve(most_pairs);
    Pairs pairs;
    while (true) {
        pairs.push_back(&played.emplace_back(machine.play({{"fwd", ratio}})));
        PassChange change = change_of("fwd", pairs, plan);
        if (stop(change) || played.size() == most_pairs) return change;
    }
}

class OnNoise : public testing::TestWithParam<Noise> {};

// The worst way to stop early: at the first look at which the interval is wrong.
TEST_P(OnNoise, IntervalsHoldAtEveryLook) {
    NoisyMachine machine(GetParam(), 1);
    const auto misses = [](const PassChange& change) {
        return change.low && (*change.low > 1.03 || *change.high < 1.03);
    };
    int missed = 0;
    for (int run = 0; run < 400; ++run) missed += misses(follow(machine, 1.03, plan_for(1), misses)) ? 1 : 0;
    EXPECT_LE(missed, 20);
}

TEST_P(OnNoise, IdenticalCodeIsNeverSlowerAndARealChangeIsFound) {
    NoisyMachine machine(GetParam(), 2);
    Named<int> identical;
    Named<int> slowed;
    for (int run = 0; run < 200; ++run) {
        ++identical[name_of(follow(machine, 1, plan_for(3), is_settled).verdict)];
        ++slowed[name_of(follow(machine, 1.05, plan_for(3), is_settled).verdict)];
    }
    EXPECT_EQ(identical["slower"] + identical["faster"], 0);
    EXPECT_GE(identical["same"], 180);
    EXPECT_EQ(slowed["same"] + slowed["faster"], 0);
    EXPECT_GE(slowed["slower"], 190);
}

INSTANTIATE_TEST_SUITE_P(Compare, OnNoise,
                         testing::Values(Noise{"skewed", 0.05, 0, 0, 0}, Noise{"bursty", 0.02, 0.05, 0, 0.03},
                                         Noise{"autocorrelated", 0.02, 0, 0.02, 0}),
                         [](const auto& instance) { return instance.param.name; });

TEST(Compare, VerdictsFollowTheInterval) {
    EXPECT_EQ(verdict_for({1.5}, 0.02), Verdict::unresolved);
    EXPECT_EQ(verdict_for({1.015, 1.012, 1.018}, 0.02), Verdict::same);
    EXPECT_EQ(verdict_for({1.015, 1.012, 1.03}, 0.02), Verdict::unresolved);
    EXPECT_EQ(verdict_for({1.03, 1.005, 1.05}, 0.02), Verdict::unresolved);
    EXPECT_EQ(verdict_for({1.03, 1.012, 1.05}, 0.02), Verdict::slower);
    EXPECT_EQ(verdict_for({0.9, 0.85, 0.95}, 0.02), Verdict::faster);
}

TEST(Compare, RoundsThatWereHeldUpAreLeftOutButAChangeIsNot) {
    EXPECT_THAT(calm_log_ratios({1, 9, 1, 1}, {4, 4, 30, 4}), ElementsAre(std::log(4), std::log(4)));
}

TEST(Compare, ALargerTableGetsWiderIntervals) {
    const auto width = [](std::size_t passes) {
        NoisyMachine machine({"", 0.05, 0, 0, 0}, 3);
        const PassChange change =
            follow(machine, 1, plan_for(passes), [](const PassChange&) { return false; });
        return *change.high - *change.low;
    };
    EXPECT_GT(width(1000), 1.2 * width(1));
}

TEST(Compare, ARenameIsNoChangeOfImplementation) {
    EXPECT_FALSE(is_other_implementation("gemm:jit", "x64:gemm:jit"));
    EXPECT_FALSE(is_other_implementation("bnorm_ref:any", "ref:any"));
    EXPECT_FALSE(is_other_implementation("jit:avx2", "conv:any+jit:avx2"));
    EXPECT_TRUE(is_other_implementation("x64:gemm:jit", "brgconv_strided:avx2"));
    EXPECT_TRUE(is_other_implementation("ref:any", "jit:uni"));
    EXPECT_TRUE(is_other_implementation("jit:avx2", "jit:avx512_core"));
}

TEST(Compare, TheReportSaysWhatMovedWhatDiffersAndWhatTheNetworkLoses) {
    ComparePlan plan = plan_for(2);
    plan.cases[0].repeats = 4;
    plan.base.worker = {.threads = 2};
    plan.new_.worker = {.optimised = false, .threads = 4};
    Record record{{Header{.command = "compare"}, plan, End{}}};
    NoisyMachine machine({"", 0.01, 0, 0, 0}, 4);
    for (int i = 0; i < 12; ++i) {
        Pair pair = machine.play({{"fwd", 1}, {"bwd", 1.5}});
        pair.base.side.plan = {{"fwd", {.impl = "jit", .create_ms = 1}}, {"bwd", {.impl = "jit:avx2"}}};
        pair.new_.side.plan = {{"fwd", {.impl = "jit", .create_ms = 30}}, {"bwd", {.impl = "ref:any"}}};
        pair.base.probes["bwd"].allocations = 5;
        pair.new_.probes["bwd"].allocations = 500;
        record.entries.emplace_back(pair);
    }
    const Report report = analyse(record);
    EXPECT_EQ(reports::headline_of(report), "1 pass is slower and 1 the same within 2.0%.");
    EXPECT_NEAR(report.as<CompareResult>()->comparison.network->ratio, 1.25, 0.01);
    std::string said;
    for (const Finding& finding : report.findings) {
        said += reports::in_words(finding.summary) + "\n";
        for (const Cause& cause : finding.causes) {
            EXPECT_EQ(cause.status, Status::suspected);
            said += reports::in_words(cause.evidence) + "\n";
        }
    }
    for (const char* fact : {"from jit:avx2 to ref:any", "from 5 to 500", "creation of forward takes 30.0 ms",
                             "debug build", "threads: 2 against 4"}) {
        EXPECT_THAT(said, HasSubstr(fact));
    }
}

TEST(Compare, ACountIsSuspectedOnlyIfItCouldCostAQuarterOfTheChange) {
    const auto suspects = [](double allocations, double page_faults, double ratio) {
        Pair pair;
        SideRun& more = ratio > 1 ? pair.new_ : pair.base;
        for (SideRun* run : {&pair.base, &pair.new_}) {
            run->probes["fwd"] = {
                .threads = {{.counters = {{"page_faults", run == &more ? page_faults : 1}}}},
                .allocations = run == &more ? allocations : 1};
        }
        return reasons_for({.pass = "fwd", .ratio = ratio, .base_ms = 10}, {&pair}).size();
    };
    EXPECT_EQ(suspects(15, 40, 1.3), 0);
    EXPECT_EQ(suspects(15, 40, 0.7), 0);
    EXPECT_EQ(suspects(5000, 40, 1.3), 1);
    EXPECT_EQ(suspects(5000, 900, 0.7), 2);
}

PassChange between_logs(const std::string& pass, const Pair& pair) {
    return change_of(
        pass, {&pair},
        {.base = {.kind = SideKind::saved}, .cases = {{.id = "case"}}, .passes = 1, .of_logs = true});
}

Pair pair_of(const std::string& pass, const Series& before, const Series& after) {
    return {.base = {{.turns = {{pass, {before}}}}}, .new_ = {{.turns = {{pass, {after}}}}}};
}

Series steps_of(double ms, double noise, double correlation, std::size_t count, std::mt19937& random) {
    std::normal_distribution normal(0.0, noise);
    Series steps;
    for (double level = normal(random); steps.size() < count;) {
        level = correlation * level + std::sqrt(1 - correlation * correlation) * normal(random);
        steps.push_back(ms * std::exp(level));
    }
    return steps;
}

TEST(Compare, TwoRunsOnAWanderingMachineAreNoRegressionAndQuietOnesShowTenPercent) {
    std::mt19937 random(5);
    const auto count = [&](double ratio, double noise, double correlation, std::size_t steps) {
        Named<int> verdicts;
        for (int trial = 0; trial < 100; ++trial) {
            const Series before = steps_of(100, noise, correlation, steps, random);
            ++verdicts[name_of(
                between_logs(
                    "step", pair_of("step", before, steps_of(100 * ratio, noise, correlation, steps, random)))
                    .verdict)];
        }
        return verdicts;
    };
    for (const std::size_t steps : {20, 60, 400}) {
        EXPECT_GE(count(1, 0.1, 0.97, steps)["unresolved"], 97) << steps;
    }
    EXPECT_GE(count(1.1, 0.01, 0, 60)["slower"], 98);
}

TEST(Compare, AWarmUpIsNoChangeAndAMomentIsNoRun) {
    std::mt19937 random(6);
    const Series before = steps_of(100, 0.01, 0, 100, random);
    Series after = steps_of(130, 0.01, 0, 100, random);
    std::fill_n(after.begin(), 10, 900);
    Pair pair = pair_of("step", before, after);
    const PassChange change = between_logs("step", pair);
    EXPECT_EQ(change.verdict, Verdict::slower);
    EXPECT_NEAR(change.ratio, 1.3, 0.01);
    pair.seconds = 0.5;
    EXPECT_EQ(between_logs("step", pair).verdict, Verdict::unresolved);
}

TEST(Compare, ASingleSampleAmongOthersThatScatterGetsNoVerdict) {
    const auto verdict_among = [](const Series& others) {
        ComparePlan plan{
            .base = {.kind = SideKind::saved}, .cases = {{.id = "case"}}, .passes = others.size() + 1};
        Pair pair = pair_of("it", {1}, {2.5});
        for (std::size_t i = 0; i < others.size(); ++i) {
            pair.base.side.turns[std::to_string(i)].add({{1}});
            pair.new_.side.turns[std::to_string(i)].add({{others[i]}});
        }
        pair.base.side.turns["it"].min_ms = pair.new_.side.turns["it"].min_ms = 1;
        return analyse({{Header{.command = "compare"}, plan, pair, End{}}})
            .as<CompareResult>()
            ->changes.front()
            .verdict;
    };
    EXPECT_EQ(verdict_among({1, 1.02, 0.99, 1.01, 0.97, 1}), Verdict::slower);
    EXPECT_EQ(verdict_among({0.6, 1.5, 0.8, 1.3, 1.7, 0.7}), Verdict::unresolved);
}

TEST(Compare, SingleSamplesGetAVerdictOnlyFarBeyondNoise) {
    EXPECT_FALSE(between_logs("fwd", pair_of("fwd", {10}, {19})).low);
    EXPECT_EQ(between_logs("fwd", pair_of("fwd", {10}, {25})).verdict, Verdict::slower);
    EXPECT_EQ(between_logs("fwd", pair_of("fwd", {25, 26}, {10})).verdict, Verdict::faster);

    Pair executions = pair_of("fwd", {1}, {30});
    executions.new_.first_ms["fwd"] = 30;
    EXPECT_EQ(between_logs("fwd", executions).verdict, Verdict::unresolved);
    executions.base.side.plan["fwd"].impl = "brg:avx2";
    executions.new_.side.plan["fwd"].impl = "ref:any";
    EXPECT_EQ(between_logs("fwd", executions).verdict, Verdict::slower);
}

}  // namespace
}  // namespace backlash::analyzers
