#include "base/errors.hpp"
#include "reports/wording/wording.hpp"
#include "stats/intervals.hpp"
#include "tests/analyzers/made_up_run.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

MadeUpRun::Timings with_backward_weights(double ms, const std::string& impl = "jit:avx2") {
    return {{"fwd", 2}, {"bwd_data", 2.2}, {"bwd_weights", ms, impl}};
}

TEST(Gaps, ABackwardPassAtThreeTimesForwardIsFlaggedWithItsLines) {
    MadeUpRun run;
    run.measure(depthwise, with_backward_weights(8));
    const Report report = run.report();
    ASSERT_EQ(report.findings.size(), 1);
    const Finding& gap = report.findings.front();
    EXPECT_EQ(gap.pass, "bwd_weights");
    EXPECT_NEAR(*gap.ratio, 4, 0.1);
    EXPECT_NEAR(*gap.lost_ms, 6, 0.2);
    EXPECT_EQ(gap.reproduce->backlash, std::string("backlash run ") + depthwise);
    EXPECT_THAT(gap.reproduce->benchdnn.value(), HasSubstr("--dir=BWD_WB g96"));
    EXPECT_EQ(reports::headline_of(report), "1 gap in 1 case.");

    run.plan.gap = 5;
    EXPECT_THAT(run.report().findings, IsEmpty());
}

TEST(Gaps, AnRnnsBackwardIsAllowedTwiceTheWork) {
    MadeUpRun run;
    run.measure("rnn:l1t25mb16sic512,alg=lstm", {{"fwd", 30, "ref"}, {"bwd", 150, "ref"}});
    EXPECT_THAT(run.report().findings, IsEmpty());
    run.measure("rnn:l1t25mb16sic512,alg=gru", {{"fwd", 30, "ref"}, {"bwd", 210, "ref"}});
    EXPECT_NEAR(*run.report().findings.at(0).ratio, 3.5, 0.1);
}

TEST(Gaps, ABroadcastIsHeldAgainstItsElementwiseBaseline) {
    MadeUpRun run;
    Measurement& measurement =
        run.measure("binary:64x1x256:1x128x256", {{"fwd", 60, "ref:any"}, {"bwd", 0.5}});
    measurement.twin = run.side({{"fwd", 0.2, "jit:uni"}, {"bwd", 0.4}});
    const Report report = run.report();
    ASSERT_EQ(report.findings.size(), 1);
    EXPECT_EQ(report.findings.front().against, Baseline::elementwise);
    EXPECT_NEAR(*report.findings.front().ratio, 300, 10);
}

TEST(Gaps, PassesThatAreAllSlowAreHeldAgainstTheRoofline) {
    MadeUpRun run;
    run.measure(depthwise,
                {{"fwd", 55, "gemm:jit"}, {"bwd_data", 55, "gemm:jit"}, {"bwd_weights", 15, "gemm:jit"}});
    const Report report = run.report();
    ASSERT_EQ(report.findings.size(), 2);
    EXPECT_THAT(reports::in_words(report.findings.front().summary),
                HasSubstr("reaches 2.0% of this machine's roofline"));
}

TEST(Gaps, ASmallLayerNeedNotFeedALargeServer) {
    const auto gaps_at = [](double ms) {
        MadeUpRun run;
        run.limits = {.peak_gflops = {{"f32", 12'800}}, .bandwidths = {{"memory", {}, 600}}, .threads = 128};
        run.measure(depthwise, {{"fwd", ms}, {"bwd_data", ms}, {"bwd_weights", ms}});
        return run.report().findings.size();
    };
    EXPECT_EQ(gaps_at(1.5), 0);
    EXPECT_EQ(gaps_at(55), 3);
}

TEST(Gaps, TheTimesOfASweepAgreeWithItsThroughputsOnAMachineThatSlowed) {
    MadeUpRun run;
    run.measure(depthwise, {{"fwd", 4}, {"bwd_data", 4}, {"bwd_weights", 4}});
    Trial& trial = run.screen({.threads = 1}, {{"fwd", 3}}, Purpose::sweep);
    trial.base = run.side({{"fwd", 2}, {"bwd_data", 4}, {"bwd_weights", 4}});
    const SweepPoint one_thread = cases_in(run.report()).at(0).sweep.at(0);
    EXPECT_NEAR(one_thread.throughput.at("fwd").ratio, 2.0 / 3, 0.02);
    EXPECT_NEAR(one_thread.ms.at("fwd"), 6, 0.2);
}

TEST(Gaps, ReordersThatOnlyBackwardNeedsCanBeTheGap) {
    MadeUpRun run;
    run.measure(depthwise, {{"fwd", 2}, {"bwd_data", 2}, {"bwd_data:reorders", 8}, {"bwd_weights", 2}});
    const Finding gap = run.report().findings.at(0);
    EXPECT_EQ(gap.against, Baseline::reorders);
    EXPECT_EQ(gap.causes.at(0).cause, "reorders");
    EXPECT_EQ(gap.causes.at(0).status, Status::confirmed);
}

TEST(Gaps, AreRankedByTimeLostInTheWholeNetwork) {
    MadeUpRun run;
    run.measure(depthwise, with_backward_weights(20));
    run.measure(std::string(depthwise) + ",layout=nhwc", with_backward_weights(8), 9);
    const Report report = run.report();
    EXPECT_THAT(*report.findings.at(0).case_, HasSubstr("nhwc"));
    EXPECT_NEAR(*report.as<RunResult>()->network_step_ms, 24.2 + 9 * 12.2, 2);
}

TEST(Gaps, HeavyNoiseGivesNoFalseAlarm) {
    for (unsigned seed = 0; seed < 300; ++seed) {
        MadeUpRun run(seed);
        run.noise = 0.4;
        run.rounds = 9;
        run.measure(depthwise, with_backward_weights(4));
        EXPECT_THAT(run.report().findings, IsEmpty()) << seed;
    }
}

TEST(Gaps, TooFewRoundsOrAWideIntervalIsCouldNotTell) {
    MadeUpRun run;
    run.rounds = 3;
    run.measure(depthwise, with_backward_weights(16));
    const Report report = run.report();
    EXPECT_THAT(report.findings, IsEmpty());
    EXPECT_THAT(reports::in_words(report.unresolved.at(0).summary), HasSubstr("raise --budget"));
    EXPECT_EQ(cases_in(report).at(0).passes.at("fwd").low, std::nullopt);

    MadeUpRun close;
    close.measure(depthwise, with_backward_weights(6)).own.turns["bwd_weights"].ms = {5, 7, 5, 7, 5, 7, 7, 5,
                                                                                      7, 5, 7, 7, 5, 7, 7};
    EXPECT_THAT(reports::in_words(close.report().unresolved.at(0).summary),
                HasSubstr("reaches below the threshold"));
}

TEST(Gaps, BesideABusyNeighbourOnlyAFallbackCounts) {
    MadeUpRun run;
    run.measure(depthwise, with_backward_weights(16)).waiting = 0.5;
    run.measure(std::string(depthwise) + ",mb=8", with_backward_weights(16, "gemm:jit")).waiting = 0.5;
    const Report report = run.report();
    ASSERT_EQ(report.findings.size(), 2);
    EXPECT_EQ(report.findings[0].causes.at(0).cause, "contention");
    EXPECT_THAT(*report.findings[1].case_, HasSubstr("mb=8"));
    EXPECT_THAT(reports::in_words(report.unresolved.at(0).summary), HasSubstr("waited for a CPU"));
}

TEST(Passes, WarmUpIsLeftOutOfTheFigures) {
    MadeUpRun run;
    run.noise = 0;
    std::ranges::copy(Series{9, 7, 5, 3},
                      run.measure(depthwise, with_backward_weights(2)).own.turns["fwd"].ms.begin());
    const PassReport forward = cases_in(run.report()).at(0).passes.at("fwd");
    EXPECT_EQ(forward.warmup_rounds, 4);
    EXPECT_EQ(forward.high, 2);
}

TEST(Passes, ThePeakIsNeverBelowAKernelsRate) {
    MadeUpRun run;
    run.measure(depthwise, {{"fwd", 0.5}, {"bwd_data", 1}, {"bwd_weights", 1}});
    const Report report = run.report();
    EXPECT_GE(report.context.limits->peak_gflops.at("f32"), *cases_in(report).at(0).passes.at("fwd").gflops);
    EXPECT_LE(*cases_in(report).at(0).passes.at("fwd").roofline_share, 1);
}

TEST(Analysis, AnEditedRecordIsRefusedAndDoesNotCrash) {
    const auto refusal = [](const auto& damage) {
        MadeUpRun run;
        damage(run.measure(depthwise, with_backward_weights(8)));
        return message_of<InputError>([&] { run.report(); });
    };
    EXPECT_THAT(refusal([](Measurement& entry) { entry.index = 9; }), HasSubstr("damaged"));
    EXPECT_THAT(refusal([](Measurement& entry) { entry.own.turns = {}; }), HasSubstr("damaged"));
    EXPECT_THAT(refusal([](Measurement& entry) { entry.own.turns["fwd"].ms[3] = NAN; }),
                HasSubstr("damaged"));
}

TEST(Checkup, NamesEachProblemWithWhatToDo) {
    MadeUpRun run;
    run.context.machine = {
        .cpus = {{.number = 0}, {.number = 1, .numa_node = 1}}, .cpu_quota = 1, .governor = "powersave"};
    const Checkup checkup{.probe = {.threads = {{.cpu = 0}, {.cpu = 1}}, .absent = {{"cycles", "no PMU"}}},
                          .fixed_work = {{1, 1.3, 0.8, 1.1, 1.5, 0.9}},
                          .denormals = run.side({{"normal", 1}, {"denormal", 2.5}}).turns};
    std::string said;
    for (const Finding& finding :
         analyse({{Header{.command = "doctor"}, run.context, checkup, End{}}}).findings) {
        EXPECT_THAT(reports::advice_for(finding).value_or(""), Not(IsEmpty())) << said;
        said += reports::in_words(finding.summary) + "\n";
    }
    for (const char* problem : {"throttle", "2 threads ran on 1 core", "2 NUMA nodes", "powersave",
                                "varies by", "2.5x slower", "no PMU"}) {
        EXPECT_THAT(said, HasSubstr(problem));
    }
}

}  // namespace
}  // namespace backlash::analyzers
