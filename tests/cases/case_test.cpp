#include "cases/case.hpp"

#include <rapidcheck.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::inline cases {
namespace {

WeightedShape weighted(const char* text) {
    return std::get<WeightedShape>(parse_case(text).problem.shape);
}

TEST(Case, ReadsTheFoundingConvolution) {
    const Case layer = parse_case("conv:mb4ic32ih79iw341oc32kh5kw10sh2sw2ph0pw0");
    EXPECT_EQ(std::get<WeightedShape>(layer.problem.shape).dst(), (Dims{4, 32, 38, 166}));
    EXPECT_THAT(layer.passes.names(), ElementsAre("fwd", "bwd_data", "bwd_weights"));
    EXPECT_EQ(layer.passes.at("bwd_data").flops, 2.0 * 4 * 32 * 32 * 38 * 166 * 5 * 10);
}

TEST(Case, FollowsBenchdnnsDefaults) {
    EXPECT_EQ(weighted("conv:ic3iw10oc4kw3").dst(), (Dims{2, 4, 8}));
    EXPECT_EQ(weighted("conv:ic3ih10oc4kh3dh1").dst(), (Dims{2, 4, 6, 6}));
    EXPECT_EQ(weighted("conv:ic3id10oc4kd3sd2pd1").dst(), (Dims{2, 4, 5, 5, 5}));
    EXPECT_EQ(weighted("conv:g1ic3ih10oc4kh3").weights(), (Dims{1, 4, 3, 3, 3}));
    EXPECT_EQ(weighted("deconv:ic3ih5oc4kh4sh2ph1").dst(), (Dims{2, 4, 10, 10}));
    EXPECT_EQ(weighted("ip:ic3ih5oc4").weights(), (Dims{4, 3, 5, 5}));
    EXPECT_EQ(std::get<BinaryShape>(parse_case("binary:32x17x2x3:1x17").problem.shape).right,
              (Dims{1, 17, 1, 1}));
    EXPECT_EQ(std::get<PoolShape>(parse_case("pool:ic3ih8kh2").problem.shape).dst(), (Dims{2, 3, 7, 7}));
}

TEST(Case, DerivesPaddingFromAGivenOutput) {
    const WindowAxis axis = weighted("conv:ic3oc3_ih8oh4kh3sh2").window.front();
    EXPECT_EQ(axis.pad_front, 0);
    EXPECT_EQ(axis.pad_back, 1);
    EXPECT_EQ(weighted("conv:ic3oc3_ih8oh8kh5").window.front().pad_front, 2);
}

TEST(Case, CountsNoWorkOnPadding) {
    // Of 3 x 4 taps, the first and the last fall on padding.
    EXPECT_EQ(parse_case("conv:mb1ic1oc1iw4kw3pw1").passes.at("fwd").flops, 2 * 10);
    EXPECT_EQ(parse_case("deconv:mb1ic1oc1iw4kw3pw1").passes.at("fwd").flops, 2 * 10);
}

TEST(Case, TakesNameAndRepeatsFromBenchdnnsName) {
    const Case layer = parse_case(R"(matmul:4x8:8x2_n"net:FWD,ip1*12",dt=bf16)");
    EXPECT_EQ(layer.descriptor, "4x8:8x2");
    EXPECT_EQ(layer.name, "net:FWD,ip1");
    EXPECT_EQ(layer.repeats, 12);
    EXPECT_EQ(layer.problem.type, DataType::bf16);
}

TEST(Case, AChangeReplacesAnOptionOfTheSameName) {
    EXPECT_EQ(parse_case("ip:mb4ic8oc8,mb=2,Layout=AXB").with({{"mb", "16"}, {"pad", "16"}}).id,
              "ip:mb4ic8oc8,mb=16,layout=nhwc,pad=16");
}

TEST(Case, TheBatchOptionScalesTheWorkOfEveryKind) {
    for (const std::string text :
         {"conv:mb2ic4ih8oc4kh3", "deconv:mb2ic4ih8oc4kh3", "ip:mb2ic4oc4", "matmul:2x4x8:2x8x4",
          "matmul:2x8:8x4", "matmul:1x4x8:2x8x4", "rnn:mb2sic8", "binary:2x1x8:1x4x8", "pool:mb2ic4ih8kh2",
          "bnorm:mb2ic4ih8", "lnorm:2x8", "eltwise:2x8", "softmax:2x8"}) {
        EXPECT_EQ(parse_case(text + ",mb=6").passes.at("fwd").flops,
                  3 * parse_case(text).passes.at("fwd").flops)
            << text;
    }
}

TEST(Case, AStrideThatSkipsInputMakesBackwardTheLargerJob) {
    const Case layer = parse_case("conv:mb1ic16iw64oc1kw1sw4");
    EXPECT_EQ(layer.passes.at("fwd").bytes, 4 * (16 * 16 + 16 + 16));
    EXPECT_EQ(layer.passes.at("bwd_data").bytes, 4 * (16 * 64 + 16 + 16));
    EXPECT_EQ(parse_case("pool:mb1ic1iw64kw1sw4").passes.at("fwd").bytes, 4 * (16 + 16));
}

TEST(Case, AMatmulsLineIsTheProductThatIsRun) {
    EXPECT_THAT(benchdnn_command(parse_case("matmul:8x4x3:1x3x5"), "bwd_weights", 3),
                HasSubstr("--stag=acb --wtag=abc --dtag=abx 1x3x32:1x32x5"));
    EXPECT_THAT(benchdnn_command(parse_case("matmul:4x3:3x5,transpose=a"), "bwd_data", 3),
                HasSubstr("--stag=ab --wtag=ba --dtag=abx 3x5:5x4"));
}

TEST(Case, OnlyABroadcastHasAnElementwiseBaseline) {
    EXPECT_EQ(elementwise_baseline(parse_case("binary:64x1x256:1x128x256,alg=mul")).value().id,
              "binary:64x128x256:64x128x256,alg=mul,dt=f32,layout=nchw");
    EXPECT_FALSE(elementwise_baseline(parse_case("binary:4x4:4x4")));
}

TEST(Case, GivesBenchdnnsLineForEitherMajorVersion) {
    const Case layer = parse_case("conv:ic8ih8oc8kh3,layout=nhwc,dt=bf16");
    EXPECT_EQ(benchdnn_command(layer, "bwd_weights", 2),
              "benchdnn --conv --mode=P --cfg=bf16bf16bf16 --dir=BWD_WB --stag=axb --dtag=axb ic8ih8oc8kh3");
    EXPECT_EQ(benchdnn_command(layer, "fwd", 3),
              "benchdnn --conv --mode=P --dt=bf16 --dir=FWD_B --stag=axb --dtag=axb ic8ih8oc8kh3");
    EXPECT_THAT(benchdnn_command(parse_case("pool:ic8iw8kw2sw2"), "fwd", 2),
                HasSubstr(" mb2ic8_iw8ow4kw2sw2dw0pw0"));
    EXPECT_EQ(benchdnn_command(parse_case("matmul:4x8:8x2"), "bwd_data", 3),
              "benchdnn --matmul --mode=P --stag=ab --wtag=ba --dtag=abx 4x2:2x8");
}

TEST(Case, ErrorsGiveThePositionAndTheFix) {
    struct Mistake {
        const char* text;
        int column;
        const char* fix;
    };
    for (const auto& [text, column, fix] :
         std::vector<Mistake>{{"mb4ic3oc4", 1, "starts with its kind"},
                              {"cnov:mb4", 1, "use conv, deconv"},
                              {"conv:mb4ic0ih8oc8kh3", 9, "ic is 0; make it 1 or more"},
                              {"conv:ic3ih8oc8kh3sh0", 18, "sh is 0"},
                              {"conv:ic3ih8oc8kh9", 15, "lower kh, or raise ih or ph"},
                              {"conv:ic3ih8oc8kh3dh4", 15, "the kernel spans 11"},
                              {"conv:g5ic12ih8oc10kh3", 8, "make it a multiple of 5"},
                              {"conv:ic3ih8oc8kh3iw8", 21, "kw is missing"},
                              {"conv:ic3id8ih8oc8kd3kh3", 9, "both h and w"},
                              {"conv:ic3ih8oh2oc8kh3ph0", 12, "leave oh out"},
                              {"conv:mb99999999999999999999ic3ih8oc8kh3", 8, "too large"},
                              {"conv:mb2000000000ic2000000000ih2000000000oc8kh3", 6, "make them smaller"},
                              {"conv:ic1ih8oc1kh3,pad=2147483647", 6, "make them smaller"},
                              {"conv:mb-1ic3ih8oc8kh3", 8, "expected a whole number"},
                              {"conv:ic3ih8oc8kh3zz4", 18, "'zz' is no key"},
                              {"conv:ic3ih8oc8kh3ic4", 6, "ic is both 3 and 4"},
                              {"conv:ic3ih8oc8kh3,layout=nwhc", 19, "use any, nchw, nhwc"},
                              {"conv:ic3ih8oc8kh3,colour=red", 19, "it has dir, dt, layout"},
                              {"conv:ic3ih8oc8kh3,", 19, "expected an option"},
                              {"matmul:4x8:9x2", 12, "write MxK:KxN"},
                              {"matmul:4x8", 11, "a shape is missing"},
                              {"binary:4x3:4x2", 12, "or one of them 1"},
                              {"eltwise:4x0", 11, "a size is 0"},
                              {"rnn:t2sic8dhc4", 11, "make dhc equal to sic"},
                              {"softmax:4x8,axis=2", 13, "the last axis is 1"},
                              {"pool:ic3ih8kh2ph2", 15, "keep the padding below"}}) {
        EXPECT_THAT(message_of<InputError>([id = text] { parse_case(id); }),
                    AllOf(testing::StartsWith("column " + std::to_string(column) + ":"), HasSubstr(fix)))
            << text;
    }
}

TEST(Case, AnyTextParsesToSoundWorkOrIsRefused) {
    const ScopedVariable seeded("RC_PARAMS", "seed=1 max_success=5000");
    const auto numbers =
        rc::gen::element<std::string>("0", "1", "1", "2", "3", "8", "8", "2147483647", "281474976710656", "");
    const auto forms = rc::gen::element<std::string>(
        "conv:g#mb#ic#oc#ih#kh#sh#ph#dh#", "deconv:ic#oc#iw#ow#kw#sw#dw#", "pool:ic#id#kd#sd#pd#",
        "ip:mb#ic#oc#ih#,pad=#", "matmul:#x#x#:#x#x#,mb=#", "rnn:l#t#sic#slc#", "binary:#x#:#x#x#",
        "softmax:#x#,axis=#", "bnorm:ic#ih#eps#");
    EXPECT_TRUE(rc::check([&] {
        std::string text;
        for (const char character : *forms) text += character == '#' ? *numbers : std::string(1, character);
        if (*rc::gen::inRange(0, 4) == 0) {
            text.insert(*rc::gen::inRange<std::size_t>(0, text.size()), 1, *rc::gen::arbitrary<char>());
        }
        try {
            const Case layer = parse_case(text);
            RC_ASSERT(layer.passes.at("fwd").bytes > 0 && layer.passes.at("fwd").flops >= 0);
            RC_ASSERT(layer.with({}).tensor_bytes == layer.tensor_bytes);
        } catch (const InputError& error) {
            RC_ASSERT(contains(error.what(), "column"));
        }
    }));
}

}  // namespace
}  // namespace backlash::inline cases
