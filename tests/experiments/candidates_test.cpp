#include "experiments/run/candidates.hpp"

#include "tests/support/scratch.hpp"

namespace backlash::experiments {
namespace {

TEST(Search, TriesWhatBearsOnTheSlowPass) {
    std::vector<std::string> tried;
    const Case layer = parse_case("conv:ic3ih32oc32kh7,layout=nchw");
    for (const Change& change :
         changes_to_try(layer, {{.pass = "bwd_data"}}, {{"bwd_data", {"ref:any"}}, {"fwd", {"gemm"}}}, 8)) {
        tried.push_back(change.threads
                            ? std::to_string(*change.threads)
                            : change.options.begin()->first + "=" + change.options.begin()->second);
    }
    EXPECT_THAT(tried,
                testing::IsSupersetOf({"via=nhwc", "via=any", "bwd_data.via=nChw16c", "bwd_data.alg=winograd",
                                       "pad=16", "pad=8", "bwd_data.impl=ref:any", "4", "2", "1"}));
    EXPECT_THAT(tried,
                testing::Each(Not(testing::AnyOf("via=nchw", HasSubstr("fwd"), HasSubstr("bwd_weights")))));
}

TEST(Search, CombinesChangesUnlessTheyContradict) {
    const Case layer = parse_case("conv:ic3ih32oc32kh7");
    const Change nhwc{.options = {{"via", "nhwc"}}, .summary = "a"};
    EXPECT_EQ(combined(layer, {nhwc, {.threads = 1, .summary = "b"}}),
              (Change{{{"via", "nhwc"}}, 1, "a, and b"}));
    EXPECT_FALSE(combined(layer, {nhwc, {.options = {{"via", "nchw"}}}}));
    EXPECT_FALSE(combined(layer, {{.options = {{"pad", "16"}}}, {.options = {{"bwd_weights.slice", "3"}}}}));
}

}  // namespace
}  // namespace backlash::experiments
