#include "probes/profiler/function_name.hpp"

#include <gmock/gmock.h>

namespace backlash::probes {
namespace {

TEST(FunctionName, IsDemangledWithoutParametersOrSuffixes) {
    EXPECT_EQ(function_name("memcpy@@GLIBC_2.14"), "memcpy");
    EXPECT_EQ(function_name("_ZN2at3addEii.cold"), "at::add");
    EXPECT_EQ(function_name("_Z3sumIfEvPT_"), "sum<float>");
}

TEST(FunctionName, OfALambdaThatGccCannotDemangleSaysWhereItWasWritten) {
    EXPECT_THAT(
        function_name("_ZN2at8internal15invoke_parallelIZNS_12parallel_forIZNS_6native12_GLOBAL__N_122apply_"
                      "triu_tril_singleIiEEvPT_PKS6_blllllllbEUlllE_EEvlllRS8_EUlllE_EEvlllSB_"),
        testing::HasSubstr("::apply_triu_tril_single"));
}

}  // namespace

}  // namespace backlash::probes
