#include "analyzers/gaps/impl_class.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

TEST(ImplClass, SurvivesRenamesAndKnowsTheExceptions) {
    for (const char* name : {"jit:avx2", "conv:any+jit:avx2", "brgemm:avx2", "brdgmm_dw:avx512_core"}) {
        EXPECT_EQ(classify(name, LayerKind::conv), ImplClass::generated) << name;
    }
    for (const char* name : {"ref:any", "bnorm_ref:any", "gemm:ref", "jit:uni ref:any"}) {
        EXPECT_EQ(classify(name, LayerKind::conv), ImplClass::reference) << name;
    }
    EXPECT_EQ(classify("gemm:jit", LayerKind::conv), classify("x64:gemm:jit", LayerKind::conv));
    EXPECT_EQ(classify("x64:gemm:jit", LayerKind::ip), ImplClass::generated);
    EXPECT_EQ(classify("ncsp_bnorm:any", LayerKind::bnorm), ImplClass::plain_loops);
    EXPECT_EQ(classify("ref", LayerKind::rnn), ImplClass::unknown);
}

}  // namespace
}  // namespace backlash::analyzers
