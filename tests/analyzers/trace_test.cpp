#include <fmt/core.h>

#include "reports/wording/wording.hpp"
#include "tests/analyzers/made_up_run.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

/// A verbose log of ten steps.
class Traced : public testing::Test {
protected:
    void ran(const std::string& id, const std::string& pass, double ms, const std::string& impl = "jit:avx2",
             double create_ms = 0) {
        if (cases.empty() || cases.back().id != id) cases.push_back({.id = id});
        cases.back().passes[pass] = {
            .impl = impl, .ms = Series(9, ms), .executions = 10, .total_ms = 10 * ms, .create_ms = create_ms};
    }

    void ran_with_gap(const std::string& impl = "gemm:jit") {
        ran(depthwise, "fwd", 2);
        ran(depthwise, "bwd_data", 2);
        ran(depthwise, "bwd_weights", 80, impl);
    }

    /// Here the layer is 4x faster in nhwc.
    void replay() {
        const Change nhwc{.options = {{"via", "nhwc"}}, .summary = "use nhwc"};
        here.measure(depthwise, {{"fwd", 2}, {"bwd_data", 2}, {"bwd_weights", 80, "gemm:jit", "nchw"}});
        here.screen(nhwc, {{"bwd_weights", 17, "jit:avx2", "nhwc"}});
        here.confirm(nhwc, 84, 21);
    }

    std::vector<Finding> findings() const {
        Record record{{Header{.command = "explain"}, Source{}, trace}};
        record.entries.insert(record.entries.end(), cases.begin(), cases.end());
        if (!here.entries.empty()) {
            record.entries.insert(record.entries.end(), {here.context, here.plan, here.limits});
            record.entries.insert(record.entries.end(), here.entries.begin(), here.entries.end());
        }
        return analyse(record).findings;
    }

    static constexpr const char* dense = "conv:mb8ic32oc32ih28kh3ph1";
    static constexpr const char* reorder = "reorder:8x96x56x56,from=abcd,to=aBcd8b";
    Trace trace;
    std::vector<LoggedCase> cases;
    MadeUpRun here;
};

TEST_F(Traced, OneCreationThatDwarfsTheExecutionIsAFinding) {
    ran("matmul:64x64:64x64", "fwd", 1, "brg:avx2", 4);
    ran(dense, "fwd", 3, "brg_conv:avx2", 9000);
    const Finding finding = findings().at(0);
    EXPECT_EQ(finding.causes.at(0).cause, "primitive_creation");
    EXPECT_EQ(find_in<seen::SlowCreation>(finding.causes.at(0).evidence)->case_, dense);
    EXPECT_THAT(finding.causes.at(0).fix.value(), Not(HasSubstr("pad")));
    EXPECT_NEAR(finding.lost_share.value(), 9004.0 / 9044, 1e-9);
}

TEST_F(Traced, UsualCreationInAShortLogAndSlowCreationInALongOneAreNot) {
    ran(dense, "fwd", 0.05, "jit:avx2", 40);
    EXPECT_THAT(findings(), IsEmpty());
    ran(dense, "fwd", 900, "jit:avx2", 400);
    EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Traced, ALargerCacheIsAdvisedOnlyForPrimitivesThatComeAgain) {
    for (int width = 10; width < 30; ++width) {
        ran(fmt::format("conv:mb2ic8oc8iw{}kw3", width), "fwd", 0.1, "jit:avx2", 2);
    }
    trace.creations = 20;
    EXPECT_THAT(findings().at(0).causes.at(0).fix.value(), Not(HasSubstr("raise")));
    trace = {.creations = 200, .repeated_creations = 180};
    EXPECT_THAT(findings().at(0).causes.at(0).fix.value(), HasSubstr("raise"));
}

TEST_F(Traced, MuchTimeOnTheGemmFallbackIsAFindingWithoutABackwardPass) {
    ran(dense, "fwd", 30, "x64:gemm:jit");
    ran("eltwise:8x32x28x28", "fwd", 10);
    const Finding finding = findings().at(0);
    EXPECT_THAT(reports::in_words(finding.summary), HasSubstr("GEMM fallback takes 75%"));
    EXPECT_EQ(finding.share_of, JobTime::onednn);
    trace.wall_ms = 1e5;
    EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Traced, GemmIsNoFindingWhereItIsUsualOrLittleOrAGapAlready) {
    for (const auto& [id, impl] : {std::pair("ip:mb8ic512oc512", "x64:gemm:jit"),
                                   {"matmul:64x64:64x64", "gemm:jit:f32"},
                                   {"rnn:l1t5mb2sic4", "gemm"},
                                   {"gemm_api:64x64:64x64", "gemm"},
                                   {dense, "indirect_gemm:acl"}}) {
        cases.clear();
        ran(id, "fwd", 30, impl);
        EXPECT_THAT(findings(), IsEmpty()) << id;
    }
    ran("conv:mb8ic3oc32ih28kh3", "fwd", 3, "gemm:jit");
    EXPECT_THAT(findings(), IsEmpty());
    ran_with_gap();
    EXPECT_EQ(findings().size(), 1);
}

TEST_F(Traced, ARemedyGivesTheJobsGainByTheLayersShareOfTheWallTimeOrElseOfOneDnns) {
    ran_with_gap();
    ran(dense, "fwd", 84);
    replay();
    const JobGain in_onednn = findings().at(0).remedy.value().job.value();
    EXPECT_EQ(in_onednn.share_of, JobTime::onednn);
    EXPECT_DOUBLE_EQ(in_onednn.layer_share, 0.5);
    EXPECT_NEAR(in_onednn.speedup, 1.6, 0.02);

    trace.wall_ms = 8400;
    const Remedy remedy = findings().at(0).remedy.value();
    EXPECT_NEAR(remedy.speedup, 4, 0.1);
    EXPECT_EQ(remedy.job.value().share_of, JobTime::wall);
    EXPECT_NEAR(remedy.job->speedup, 1 / 0.925, 0.002);
    EXPECT_LT(remedy.job->low, remedy.job->high);
}

TEST_F(Traced, ARemedyForAnotherImplementationPromisesTheJobNothing) {
    ran_with_gap("brgconv:avx512_core");
    replay();
    EXPECT_FALSE(findings().at(0).remedy.value().job);
}

TEST_F(Traced, FindingsAreRankedByWhatTheJobWouldGain) {
    ran_with_gap();
    ran(reorder, "fwd", 70);
    EXPECT_EQ(findings().at(0).kind, FindingKind::gap);
    // The remedy saves 63 ms of the gap's 78.
    replay();
    EXPECT_EQ(findings().at(0).causes.at(0).cause, "reorders");
    EXPECT_EQ(findings().at(1).kind, FindingKind::gap);
}

}  // namespace

}  // namespace backlash::analyzers
