#include "analyzers/statistics.hpp"

#include <cmath>
#include <random>

#include "analyzers/dispatch.hpp"
#include "analyzers/impl_class.hpp"
#include "analyzers/warmup.hpp"
#include "tests/support/scratch.hpp"

namespace backlash {
namespace {

TEST(Statistics, TheIntervalIsTheSignTests) {
    EXPECT_EQ(median_interval({1, 2, 3, 4, 5}), std::nullopt);
    EXPECT_EQ(median_interval({6, 1, 2, 3, 4, 5})->low, 1);
    EXPECT_EQ(median_interval({1, 2, 3, 4, 5, 6, 7, 8, 9})->low, 2);
    EXPECT_EQ(median_interval({1, 2, 3, 4, 5, 6, 7, 8, 9})->high, 8);
    EXPECT_EQ(median({4, 1, 3, 2}), 2.5);
}

TEST(Statistics, APairedRatioCoversTheTruthOnAWanderingMachineWithOutliers) {
    std::mt19937 random(7);
    std::normal_distribution<double> normal;
    std::bernoulli_distribution is_outlier(0.1);
    int covered = 0;
    for (int run = 0; run < 1000; ++run) {
        Series slow;
        Series fast;
        double machine = 1;
        for (int round = 0; round < 20; ++round) {
            machine *= std::exp(0.3 * normal(random));
            const auto noise = [&] { return std::exp(0.05 * normal(random)) * (is_outlier(random) ? 5 : 1); };
            slow.push_back(3 * machine * noise());
            fast.push_back(machine * noise());
        }
        const Ratio ratio = paired_ratio(slow, fast);
        covered += *ratio.low <= 3 && 3 <= *ratio.high ? 1 : 0;
    }
    EXPECT_GE(covered, 945);
    EXPECT_LE(covered, 980);  // the sign test's level for 20 samples is 95.9%
}

TEST(Warmup, LastsAsLongAsTheSeriesSays) {
    EXPECT_EQ(warmup_length({1, 1.01, 0.99, 1, 1.02, 1, 1, 1}), 0);
    EXPECT_EQ(warmup_length({30, 1, 1, 1, 1, 1, 1, 1}), 1);
    EXPECT_EQ(warmup_length({9, 5, 3, 2, 1.2, 1, 1, 1, 1, 1, 4, 1, 1, 1}), 5);
    EXPECT_TRUE(is_still_warming({9, 8, 7, 6, 5, 4, 3, 2, 1}));
    EXPECT_FALSE(is_still_warming({9, 5, 2, 1, 1.1, 1, 1.1, 0.9, 1}));
}

TEST(ImplClass, SurvivesRenamesAndKnowsTheExceptions) {
    for (const char* name : {"jit:avx2", "conv:any+jit:avx2", "brgemm:avx2", "brdgmm_dw:avx512_core"}) {
        EXPECT_EQ(classify(name, "conv"), ImplClass::generated) << name;
    }
    for (const char* name : {"ref:any", "bnorm_ref:any", "gemm:ref", "jit:uni ref:any"}) {
        EXPECT_EQ(classify(name, "conv"), ImplClass::reference) << name;
    }
    EXPECT_EQ(classify("gemm:jit", "conv"), classify("x64:gemm:jit", "conv"));
    EXPECT_EQ(classify("x64:gemm:jit", "ip"), ImplClass::generated);
    EXPECT_EQ(classify("ncsp_bnorm:any", "bnorm"), ImplClass::plain_loops);
    EXPECT_EQ(classify("ref", "rnn"), ImplClass::unknown);
}

TEST(Dispatch, PicksTheReasonAboutForwardsKernel) {
    const std::string line = "onednn_verbose,v1,primitive,create:dispatch,convolution,";
    const auto rejections = read_rejections(
        "backlash_verbose,pass,fwd\n" + line + "unsupported isa,src/cpu/x64/amx.cpp:1\n" +
            "backlash_verbose,pass,bwd_data\n" + line +
            "cpu,convolution,brg:avx2,backward_data,src:f32,,alg:direct,mb8,bad stride, too "
            "wide,src/a.cpp:2\n" +
            "backlash_verbose,pass,bwd_weights\n" + line + "bad groups,src/cpu/x64/jit_1x1.cpp:3\n" + line +
            "bad param: kw > 3,src/cpu/x64/jit_uni_dw_conv.cpp:601\n",
        {{"fwd", {.impl = "jit_dw:avx2"}}, {"bwd_data", {}}, {"bwd_weights", {}}});
    EXPECT_THAT(rejections,
                testing::ElementsAre(
                    testing::FieldsAre("bwd_data", "brg:avx2", "bad stride, too wide"),
                    testing::FieldsAre("bwd_weights", "jit_uni_dw_conv.cpp:601", "bad param: kw > 3")));
}

}  // namespace
}  // namespace backlash
