#include "analyzers/gaps/remedies.hpp"
#include "reports/wording/wording.hpp"
#include "tests/analyzers/made_up_run.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

class SlowWeights : public testing::Test {
protected:
    SlowWeights() {
        run.measure(depthwise, {{"fwd", 2}, {"bwd_data", 2}, {"bwd_weights", 80, "gemm:jit", "nchw"}});
    }

    Finding gap() const { return run.report().findings.back(); }
    std::optional<Status> status_of(const char* suspect) const {
        for (const Cause& cause : gap().causes) {
            if (cause.cause == suspect) return cause.status;
        }
        return std::nullopt;
    }

    MadeUpRun run;
    const Change nhwc{.options = {{"via", "nhwc"}}, .summary = "use nhwc"};
    const Change one_thread{.threads = 1, .summary = "use 1 thread"};
};

TEST_F(SlowWeights, WithoutAnExperimentNothingIsConfirmed) {
    run.plan.remedies = false;
    EXPECT_EQ(status_of("implementation"), Status::suspected);
    EXPECT_EQ(status_of("layout"), std::nullopt);
    EXPECT_THAT(reports::in_words({*gap().no_remedy}), HasSubstr("--no-remedies"));
}

TEST_F(SlowWeights, AChangeThatClosesTheGapConfirmsItsCausesAndIsTheRemedy) {
    run.screen(nhwc, {{"bwd_weights", 19, "jit:avx2", "nhwc"}});
    run.confirm(nhwc, 84, 25);
    run.entries.emplace_back(Investigation{0, {{"bwd_weights", "jit_dw", "kw > 3"}}});
    EXPECT_EQ(status_of("implementation"), Status::confirmed);
    EXPECT_EQ(status_of("layout"), Status::confirmed);
    EXPECT_THAT(reports::in_words(gap().causes.front().evidence), HasSubstr("kw > 3"));
    EXPECT_NEAR(gap().remedy->speedup, 3.36, 0.1);
    EXPECT_EQ(gap().remedy->command, std::string("backlash run ") + depthwise + ",via=nhwc");
}

TEST_F(SlowWeights, OnlyASuiteWithRepeatsIsAJobThatARemedyHasAGainFor) {
    run.screen(nhwc, {{"bwd_weights", 17, "jit:avx2", "nhwc"}});
    run.confirm(nhwc, 84, 21);
    EXPECT_FALSE(gap().remedy.value().job);
    run.measure("conv:mb8ic64oc64ih56kh3ph1", {{"fwd", 14}, {"bwd_data", 14}, {"bwd_weights", 14}}, 6);
    const JobGain gain = gap().remedy.value().job.value();
    EXPECT_EQ(gain.share_of, JobTime::suite);
    EXPECT_NEAR(gain.layer_share, 0.25, 0.01);
    EXPECT_NEAR(gain.speedup, 1 / 0.8125, 0.02);
    EXPECT_NEAR(gap().lost_share.value(), 78.0 / 336, 0.01);
}

TEST_F(SlowWeights, FasterButWrongProvesNothing) {
    run.screen(nhwc, {{"bwd_weights", 19, "jit:avx2", "nhwc"}}).difference = 0.01;
    run.confirm(nhwc, 84, 25).difference = 0.01;
    run.finish_investigation();
    EXPECT_EQ(status_of("implementation"), Status::suspected);
    EXPECT_NE(status_of("layout"), Status::confirmed);
    EXPECT_FALSE(gap().remedy);
    EXPECT_THAT(reports::in_words({*gap().no_remedy}), HasSubstr("1 change tried"));
}

TEST_F(SlowWeights, AFasterPassIsNoRemedyIfItsReordersEatTheGain) {
    run.screen(nhwc, {{"bwd_weights", 19, "jit:avx2", "nhwc"}, {"bwd_weights:reorders", 58}});
    run.confirm(nhwc, 84, 82);
    EXPECT_EQ(status_of("layout"), Status::confirmed);
    EXPECT_FALSE(gap().remedy);
}

TEST_F(SlowWeights, AChangeThatWasOnlyScreenedIsNoRemedy) {
    run.screen(nhwc, {{"bwd_weights", 19, "jit:avx2", "nhwc"}});
    EXPECT_FALSE(gap().remedy);
    EXPECT_EQ(reports::in_words({*gap().no_remedy}), "the search was cut short");
}

TEST_F(SlowWeights, ALayoutThatChangesLittleIsRuledOutAndOneThatHelpsSomeIsOnlySuspected) {
    run.screen(nhwc, {{"bwd_weights", 75, "gemm:jit", "nhwc"}});
    run.finish_investigation();
    EXPECT_EQ(status_of("layout"), Status::ruled_out);
    run.screen({.options = {{"bwd_weights.via", "nChw8c"}}}, {{"bwd_weights", 52, "gemm:jit", "nChw8c"}});
    EXPECT_EQ(status_of("layout"), Status::suspected);
}

TEST_F(SlowWeights, ALayoutThatCouldNotBeJudgedIsNotRuledOut) {
    run.screen(nhwc, {{"bwd_weights", 19, "jit:avx2", "nhwc"}}).difference = 0.01;
    run.finish_investigation();
    EXPECT_EQ(status_of("layout"), Status::not_measurable);
}

TEST_F(SlowWeights, ATrialThatFailedClearsNothing) {
    run.entries.emplace_back(Trial{.change = nhwc, .dropped = "the worker was killed", .failed = true});
    run.finish_investigation();
    EXPECT_EQ(status_of("layout"), Status::not_measurable);
    EXPECT_THAT(reports::in_words({*gap().no_remedy}), HasSubstr("the worker was killed"));
}

TEST(Causes, AReorderThatOnlyMovesToAnotherPassIsNoGain) {
    MadeUpRun run;
    run.measure(depthwise, {{"fwd", 2}, {"bwd_data", 2}, {"bwd_data:reorders", 8}, {"bwd_weights", 2}});
    run.screen({.options = {{"bwd_data.via", "nhwc"}}},
               {{"bwd_data:reorders", 0.01}, {"bwd_weights:reorders", 8}});
    run.finish_investigation();
    const Cause layout = run.report().findings.at(0).causes.back();
    EXPECT_EQ(layout.cause, "layout");
    EXPECT_EQ(layout.status, Status::ruled_out);
}

TEST_F(SlowWeights, ForwardBeingAsSlowOnThatImplementationConfirmsIt) {
    run.screen({.options = {{"fwd.impl", "gemm:jit"}}}, {{"fwd", 10, "gemm:jit"}}, Purpose::reproduce);
    EXPECT_EQ(status_of("implementation"), Status::suspected);
    run.screen({.options = {{"fwd.impl", "gemm:jit"}}}, {{"fwd", 60, "gemm:jit"}}, Purpose::reproduce);
    EXPECT_EQ(status_of("implementation"), Status::confirmed);
}

TEST_F(SlowWeights, ThreadsAreBlamedOnlyIfForwardScalesAndThePassDoesNot) {
    const auto verdict = [&](double forward_ms, double weights_ms, double waiting = 0) {
        run.screen(one_thread, {{"fwd", forward_ms}, {"bwd_weights", weights_ms, "gemm:jit"}}).waiting =
            waiting;
        const auto status = status_of("threading");
        run.entries.pop_back();
        return status;
    };
    EXPECT_EQ(verdict(4, 160), Status::ruled_out);
    EXPECT_EQ(verdict(2, 80), Status::ruled_out);    // nothing scales on this machine
    EXPECT_EQ(verdict(10, 160), Status::ruled_out);  // forward gains from the second cache
    EXPECT_EQ(verdict(4, 100), Status::suspected);
    EXPECT_EQ(verdict(4, 60), Status::confirmed);
    EXPECT_EQ(verdict(4, 60, 0.5), Status::not_measurable);
}

TEST_F(SlowWeights, ADebugBuildIsTheFirstFinding) {
    run.context.worker.library.optimised = false;
    EXPECT_EQ(run.report().findings.front().causes.at(0).cause, "debug_build");
    EXPECT_EQ(status_of("debug_build"), Status::suspected);
}

}  // namespace
}  // namespace backlash::analyzers
