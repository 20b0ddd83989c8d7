#include "readers/onednn/dispatch.hpp"

#include "tests/support/scratch.hpp"

namespace backlash::readers {
namespace {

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
}  // namespace backlash::readers
