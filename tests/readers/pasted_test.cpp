// benchdnn's commands and batch files, and verbose lines, as cases.

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cases/primitives/tags.hpp"
#include "readers/suites/suite.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::readers {
namespace {

std::string listing_of(const std::string& pasted) {
    return trimmed(to_suite(select_cases({.cases = {pasted}}, SUITES)));
}

TEST(Pasted, ACommandIsTheSameCaseHoweverItWasCopied) {
    for (const std::string line :
         {"--conv --dir=FWD_I --attr-post-ops=sum+relu mb1ic3ih8oc4kh3",
          "benchdnn --conv --mode=P -v5 --dir=FWD_I --attr-post-ops=sum+relu mb1ic3ih8oc4kh3\r\n",
          "$ OMP_NUM_THREADS=4 numactl -C 0-3 ./build/tests/benchdnn/benchdnn --mode=P --conv \\\n  "
          "--dir=FWD_I \\\n"
          "  --attr-post-ops='sum+relu' \"mb1ic3ih8oc4kh3\" 2>&1 | tee log",
          "0:PASSED (12 ms) __REPRO: --conv --dir=FWD_I --attr-post-ops=sum+relu mb1ic3ih8oc4kh3"}) {
        EXPECT_EQ(listing_of(line), "conv:mb1ic3ih8oc4kh3,dir=FWD_I,attr-post-ops=sum+relu") << line;
    }
}

TEST(Pasted, ListsExpandAndBenchdnnsDefaultsHold) {
    EXPECT_EQ(listing_of("--ip --dt=f32,u8:s8:u8 --attr-post-ops=, \\\n relu --skip-impl=ref,gemm ic4oc5"),
              "ip:ic4oc5,dir=FWD_B,dt=f32,skip-impl=ref/"
              "gemm\nip:ic4oc5,dir=FWD_B,dt=f32,attr-post-ops=relu,skip-impl=ref/gemm\n"
              "ip:ic4oc5,dir=FWD_B,dt=u8:s8:u8,skip-impl=ref/"
              "gemm\nip:ic4oc5,dir=FWD_B,dt=u8:s8:u8,attr-post-ops=relu,skip-impl=ref/gemm");
    EXPECT_EQ(listing_of("--rnn sic4 --pool --match=kh2 ic1ih4kh2 ic1ih4kh3"),
              "rnn:sic4,dir=FWD_I\npool:ic1ih4kh2,dir=FWD_D");
    EXPECT_EQ(listing_of("--conv --cfg=u8s8f32 --attr-oscale=per_oc:2 ic3ih8oc4kh3"),
              "conv:ic3ih8oc4kh3,dir=FWD_B,dt=u8:s8:f32,attr-scales=wei:per_oc:2");
    const Case product = read_pasted("--matmul 4x5:5x6").front().layer();
    EXPECT_EQ(product.passes.names(), std::vector<std::string>{pass::fwd});
    EXPECT_EQ(product.problem.primitives.at(pass::fwd).tensors.at(Arg::weights).tag, "any");
}

TEST(Pasted, ACaseGivesTheCommandThatItCameFrom) {
    const std::string command =
        "benchdnn --rnn --mode=P --prop=BWD_DW --alg=LBR_GRU --skip-impl=ref,brg l1t2sic4";
    EXPECT_EQ(benchdnn_command(read_pasted(command).front().layer(), pass::bwd, 3), command);
}

TEST(Pasted, WhatCannotRunIsSkippedWithAllItsReasonsAndASlipIsAnError) {
    EXPECT_THAT(listing_of("--conv --attr-post-ops=dw:k3s1p1 --attr-dropout=0.5 --engine=gpu ic3ih8oc4kh1"),
                testing::EndsWith("no counterpart for the post-op dw, --attr-dropout=0.5 and --engine=gpu"));
    EXPECT_THAT(listing_of("--prelu 4x4:1x4"), testing::EndsWith("backlash has no kind prelu"));
    EXPECT_THROW(listing_of("--conv --stag=abq ic3ih8oc4kh1"), InputError);
    EXPECT_THROW(listing_of("benchdnn --conv --dir=FWD_I"), InputError);
}

TEST(Pasted, AVerboseLineIsThatVeryPrimitive) {
    const Named<std::string> ids{
        {"onednn_verbose,v1,primitive,exec,cpu,convolution,brg_conv_fwd:avx2,forward_inference,src:u8::"
         "blocked:acdb::f0 wei:s8:a:blocked:AcdB8a4b::f8:zpm1 "
         "bia:f32:a:blocked:a::f0 dst:u8:a:blocked:acdb::f0,attr-scales:wei:1:f32 "
         "attr-zero-points:src0:0:s32 attr-post-ops:sum:0.5+eltwise_relu,alg:convolution_direct,"
         "mb1_ic4oc8_ih6oh4kh3sh1dh0ph0_iw6ow4kw3sw1dw0pw0,0.1",
         "conv:mb1_ic4oc8_ih6oh4kh3sh1dh0ph0_iw6ow4kw3sw1dw0pw0,dir=FWD_I,dt=u8:s8:u8,bia-dt=f32,stag=acdb,"
         "attr-scales=wei:1:f32,"
         "attr-zero-points=src0:0:s32,attr-post-ops=sum:0.5+eltwise_relu"},
        {"dnnl_verbose,exec,cpu,inner_product,gemm:jit,forward_training,src_f32::blocked:ab:f0 "
         "wei_f32::blocked:ba:f0 bia_undef::undef::f0 "
         "dst_f32::blocked:ab:f0,post_ops:'sum;eltwise_tanh;';,,mb2ic3oc4",
         "ip:mb2ic3oc4,dir=FWD_D,stag=ab,wtag=ba,dtag=ab,attr-post-ops=sum+eltwise_tanh"},
        {"onednn_verbose,exec,cpu,batch_normalization,bnorm_jit:avx2,backward,data_f32::blocked:acdb:f0 "
         "diff_f32::blocked:acdb:f0,,flags:CHR,mb2ic8ih4iw4,1",
         "bnorm:mb2ic8ih4iw4,dir=BWD_DW,tag=acdb,flags=CHR"},
        {"onednn_verbose,primitive,exec,cpu,matmul,brg:avx2,undef,src_f32::blocked:abc:40x9x1:f0 "
         "wei_f32:a:blocked:aCb16c::f0 bia_f32::blocked:abc::f0_mask4 "
         "dst_f32::blocked:abc::f0,,,2x3x4:2x4x5,1",
         "matmul:2x3x4:2x4x5,dir=FWD_I,bia-dt=f32,bia_mask=4,dtag=abc,strides=40x9x1::"},
        {"onednn_verbose,exec,cpu,sum,ref:any,undef,src_f32::blocked:ab:f0 src_f32::blocked:ba:f0 "
         "dst_f32::blocked:ab:f0,,,4x5,1",
         "sum:4x5,dir=FWD_I,sdt=f32:f32,stag=ab:ba,dtag=ab"}};
    for (const auto& [line, id] : ids) {
        EXPECT_EQ(listing_of(line), id);
        EXPECT_EQ(obstacle_to(id), std::nullopt);
    }
}

TEST(BatchFile, StatesPrimitivesOnceItHasAnOptionThatNoLayerFollows) {
    const ScratchFolder folder;
    const std::string shapes = "--mb=4 ic3oc4\n";
    EXPECT_EQ(
        to_suite(read_suite(folder.write("shapes", shapes + "benchdnn --ip --dir=BWD_D ic5oc6\nic7oc8"))),
        "ip:ic3oc4,mb=4\nip:ic5oc6,dir=BWD_D\nip:ic7oc8,mb=4\n");
    EXPECT_THAT(to_suite(read_suite(
                    folder.write("harness", shapes + "--dir=FWD_I --made-up=1 ic5oc6 --reset ic7oc8"))),
                testing::MatchesRegex(
                    "ip:ic3oc4,dir=FWD_B,mb=4\n# ip:ic5oc6.*skipped.*made-up.*\nip:ic7oc8,dir=FWD_B\n"));
}

TEST(Tags, AreSpelledInTheLettersOfTheAxes) {
    const std::vector<std::tuple<const char*, std::size_t, const char*>> all{
        {"axb", 4, "acdb"}, {"axb", 2, "ab"},        {"xcab", 5, "decab"},
        {"aBx16b", 1, "a"}, {"nChw8c", 4, "aBcd8b"}, {"gOIhw4i16o4i", 5, "aBCde4c16b4c"},
        {"ntc", 3, "bac"},  {"ldgoi", 5, "abdec"},   {"x", 1, "a"}};
    for (const auto& [tag, rank, letters] : all) EXPECT_EQ(tag_for_rank(tag, rank), letters) << tag;
    for (const char* tag : {"ab", "aab", "aBc", "abc8b", "aBc8", "aBc0b", "aBc8bb", "aBc99999b", ""}) {
        EXPECT_EQ(tag_for_rank(tag, 3), std::nullopt) << tag;
    }
}

}  // namespace
}  // namespace backlash::readers
