#include "analyzers/gaps/dispatch.hpp"
#include "analyzers/gaps/impl_class.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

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
}  // namespace backlash::analyzers
