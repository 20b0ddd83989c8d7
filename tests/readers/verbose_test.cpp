#include "readers/onednn/logged_suite.hpp"
#include "readers/onednn/verbose_reader.hpp"
#include "tests/readers/reading.hpp"

namespace backlash::readers {
namespace {

const std::string conv_id = std::string("conv:") + small_conv;

std::string after_pass(const std::string& tensor, const std::string& attributes) {
    return fmt::format(",convolution,jit:avx2,backward_data,{},{}alg:convolution_direct,{},", tensor,
                       attributes, small_conv);
}

class VerboseLayout : public testing::TestWithParam<std::string> {};

TEST_P(VerboseLayout, GivesTheSameExecutionWithEitherDecimalMark) {
    for (const auto& [text, ms] :
         Named<double>{{"41.275", 41.275}, {"41,275", 41.275}, {"41", 41}, {"1e-05", 1e-5}}) {
        const Reading reading = reading_of(GetParam() + text);
        ASSERT_EQ(reading.cases.size(), 1) << text;
        EXPECT_EQ(reading.cases[0].id, conv_id + ",layout=nhwc");
        EXPECT_EQ(reading.cases[0].passes.at("bwd_data").impl, "jit:avx2");
        EXPECT_THAT(reading.cases[0].passes.at("bwd_data").ms, ElementsAre(ms));
        EXPECT_EQ(reading.source.skipped, 0);
    }
}

INSTANTIATE_TEST_SUITE_P(
    Versions, VerboseLayout,
    testing::Values(
        "mkldnn_verbose,exec" + after_pass("fsrc:nhwc fwei:hwio fbia:undef fdst:nhwc", ""),
        "mkldnn_verbose,exec,cpu" + after_pass("src_f32::blocked:acdb:f0", ""),
        "dnnl_verbose,exec,cpu" + after_pass("src_f32::blocked:acdb:f0", ","),
        "dnnl_verbose,1607393146348.667969,exec,cpu" + after_pass("src_f32::blocked:acdb:f0", ","),
        "onednn_verbose,1607393146348,667969,exec,cpu" + after_pass("src_f32::blocked:acdb:f0", ","),
        "onednn_verbose,primitive,exec,cpu" + after_pass("src_f32:a:blocked:acdb::f0", ","),
        "onednn_verbose,v1,17.5,primitive,exec,cpu" +
            after_pass("src:f32:a:blocked:acdb::f0", "attr-scratchpad:user,"),
        "web_1  | onednn_verbose,v1,primitive,exec,cpu" + after_pass("src:f32::blocked:acdb::f0", ","),
        " 40%|####  | 8/20 [00:01<00:02, 6it/s]onednn_verbose,exec,cpu" +
            after_pass("src_f32::blocked:acdb:f0", ","),
        "onednn_verbose,exec,cpu" + after_pass("src_f32::blocked:acdb:f0 ...", "")));

std::string id_in(const std::string& fields) {
    return reading_of("onednn_verbose,exec,cpu," + fields + ",1.5").cases.at(0).id;
}

TEST(VerboseLog, NamesEachKindAsRunTakesIt) {
    EXPECT_EQ(id_in("matmul,brg:avx2,undef,src_bf16::blocked:ab:f0 wei_bf16::blocked:ba:f0,,,8x4:4x2:8x2"),
              "matmul:8x4:4x2,transpose=b,dt=bf16");
    EXPECT_EQ(id_in("rnn,ref,backward,,,alg:vanilla_lstm direction:bidirectional_concat "
                    "activation:undef,l1t5mb2sic4slc4dhc4dic4"),
              "rnn:l1t5mb2sic4slc4dhc4dic4,alg=lstm,direction=concat");
    EXPECT_EQ(id_in("pooling_v2,jit:avx,forward_training,,,alg:pooling_avg_exclude_padding,mb2ic8_"
                    "iw8ow4kw2sw2dw0pw0"),
              "pool:mb2ic8_iw8ow4kw2sw2pw0,alg=avg_np");
    EXPECT_EQ(id_in("eltwise,jit:avx2,backward_data,,,alg:eltwise_relu_use_dst_for_bwd alpha:0 beta:0,2x8"),
              "eltwise:2x8,alg=relu");
    EXPECT_EQ(id_in("softmax,jit:avx2,forward_training,,,alg:softmax_log axis:1,2x8"),
              "softmax:2x8,alg=logsoftmax,axis=1");
    EXPECT_EQ(reading_of("mkldnn_verbose,exec,convolution,gemm,forward_training,,alg:convolution_direct,mb8_"
                         "g4ic16oc16_iw8ow8kw1sw1dw0pw0,2")
                  .cases.at(0)
                  .id,
              "conv:g4mb8_ic16oc16_iw8ow8kw1sw1dw0pw0");
}

TEST(VerboseLog, AProblemThatIsANumberIsNoPartOfTheTime) {
    const std::string reorder =
        "onednn_verbose,exec,cpu,reorder,jit:uni,undef,src_f32::blocked:a:f0 dst_f32::blocked:a:f0,,,96,";
    EXPECT_EQ(reading_of(reorder + "2\n" + reorder + "0,5\n").cases.at(0).passes.at("fwd").total_ms, 2.5);
}

TEST(VerboseLog, AWrappedPasteReadsAsTheWholeOneAtEveryWidth) {
    const std::string whole = conv_line("forward_training", 12.3456);
    for (std::size_t width = 20; width < whole.size(); ++width) {
        std::string wrapped;
        for (std::size_t at = 0; at < whole.size(); at += width) wrapped += whole.substr(at, width) + "\n";
        // A line that is only cut within its time shows that by being as wide as one that is cut elsewhere.
        const std::string longer =
            conv_line("forward_training", 1, std::string(30, 'j'), "mb1ic1oc1iw1kw1" + std::string(40, '_'));
        std::string first;
        for (std::size_t at = 0; at < longer.size(); at += width) first += longer.substr(at, width) + "\n";
        const Reading reading = reading_of(first.append(wrapped).append(wrapped));
        EXPECT_DOUBLE_EQ(reading.cases.back().passes.at("fwd").total_ms, 2 * 12.3456) << width;
        EXPECT_EQ(reading.source.skipped, 0) << width;
    }
}

TEST(VerboseLog, DamagedLinesAreCountedAndTheFirstIsShown) {
    const std::string line = conv_line("forward_training", 2);
    const Reading reading =
        reading_of(line + "\n" + line.substr(0, 150) + "...\n" + line + line + "\n...\n" + line + "\n7\n");
    EXPECT_EQ(reading.cases.at(0).passes.at("fwd").total_ms, 8);
    EXPECT_EQ(reading.source.skipped, 3);
    EXPECT_EQ(reading.source.first_skipped->number, 2);
}

TEST(VerboseLog, APasteMayLeaveOutThePassOnlyWhereThereIsOne) {
    const Reading reading = reading_of(
        "onednn_verbose,v1,primitive,exec,cpu,matmul,ref:any,...,8x4:4x2,12\n"
        "onednn_verbose,v1,primitive,exec,cpu,inner_product,gemm:jit,...,mb2ic8oc8,3.5\n");
    ASSERT_EQ(reading.cases.size(), 1);
    EXPECT_EQ(reading.cases[0].id, "matmul:8x4:4x2");
    EXPECT_EQ(reading.cases[0].passes.at("fwd").total_ms, 12);
    EXPECT_EQ(reading.source.skipped, 1);
}

TEST(VerboseLog, CountsNoTimeTwice) {
    std::string log =
        "onednn_verbose,info,oneDNN v3.9.1 (commit N/A)\n"
        "onednn_verbose,info,cpu,isa:Intel AVX-512 with float16, Intel DL Boost and bfloat16 support\n"
        "onednn_verbose,v1,primitive,info,template:timestamp,operation,engine,exec_time\n"
        "onednn_verbose,v1,primitive,create:dispatch,convolution,unsupported isa,src/cpu/x.cpp:51\n"
        "onednn_verbose,v1,primitive,create:check,matmul,dimension src:1 is inconsistent,src/x.cpp:7\n"
        "onednn_verbose,v1,graph,exec,cpu,100002,convolution_post_ops,conv;relu,data:NCX,,fpm:strict,f,dnnl,"
        "99\n";
    for (const char* operation : {"create_nested:cache_miss", "create:cache_miss", "create:cache_hit",
                                  "create:persistent_cache_hit", "exec"}) {
        log += conv_line("forward_training", 1, "jit:avx2", small_conv, operation) + "\n";
    }
    const Reading reading = reading_of(log);
    EXPECT_EQ(reading.cases.at(0).passes.at("fwd").create_ms, 3);
    EXPECT_EQ(reading.cases.at(0).passes.at("fwd").total_ms, 1);
    EXPECT_EQ(reading.trace->graph_lines, 1);
    EXPECT_EQ(reading.trace->version, "3.9.1");
    EXPECT_EQ(reading.trace->isa, "Intel AVX-512 with float16, Intel DL Boost and bfloat16 support");
    EXPECT_EQ(reading.source.skipped, 0);
}

TEST(VerboseLog, KeepsAnEvenSampleOfManyExecutionsAndTheirExactSum) {
    const LoggedPass pass =
        reading_of(lines_for(5000, [](int i) { return conv_line("forward_training", i); }))
            .cases.at(0)
            .passes.at("fwd");
    EXPECT_EQ(pass.total_ms, 5000.0 * 5001 / 2);
    ASSERT_THAT(pass.ms.size(), AllOf(testing::Ge(128), testing::Le(256)));
    for (std::size_t i = 0; i < pass.ms.size(); ++i) EXPECT_EQ(pass.ms[i], 2 + 32 * static_cast<double>(i));
}

TEST(VerboseLog, RefusesWhatIsBeyondItsLimits) {
    EXPECT_THAT(message_of<InputError>([] { reading_of("a\n" + std::string(2 << 20, 'x')); }),
                HasSubstr("line 2 is longer than 1.00 MiB"));
    const std::string many = lines_for(VerboseReader::most_primitives + 1, [](int i) {
        return fmt::format("dnnl_verbose,exec,cpu,sum,a,b,,,,{},1", i);
    });
    EXPECT_THAT(message_of<InputError>([&] { reading_of(many); }), HasSubstr("more than 250000 distinct"));
}

TEST(VerboseLog, KeepsProblemsApartThatDifferInAttributesFlagsOrParameters) {
    std::string log;
    for (const char* primitive : {"eltwise,jit,forward_training,,,alg:eltwise_relu alpha:0 beta:0,8x8",
                                  "eltwise,jit,forward_training,,,alg:eltwise_relu alpha:0.1 beta:0,8x8",
                                  "batch_normalization,jit,forward_training,,,flags:CH,mb2ic4",
                                  "batch_normalization,jit,forward_training,,,flags:GR,mb2ic4",
                                  "batch_normalization,jit,backward,,,flags:GR,mb2ic4",
                                  "matmul,brg,undef,,attr-scratchpad:user,,2x3:3x4",
                                  "matmul,brg,undef,,attr-post-ops:sum,,2x3:3x4"}) {
        log += fmt::format("onednn_verbose,exec,cpu,{},1\n", primitive);
    }
    std::vector<std::string> ids;
    for (const LoggedCase& logged : reading_of(log).cases) {
        ids.push_back(logged.id);
        EXPECT_NE(logged.try_layer(), nullptr) << logged.id;
    }
    EXPECT_THAT(ids, ElementsAre("eltwise:8x8,alg=relu", "eltwise:8x8,alg=relu,alpha=0.1", "bnorm:mb2ic4",
                                 "bnorm:mb2ic4,dir=FWD_D+BWD_DW,flags=GR", "matmul:2x3:3x4",
                                 "matmul:2x3:3x4,dir=FWD_I,attr-post-ops=sum"));
}

TEST(VerboseLog, BecomesASuiteWithTheRepeatsOfOneStep) {
    const std::string step =
        conv_line("forward_training", 1) + "\n" + conv_line("forward_training", 1) + "\n" +
        "onednn_verbose,exec,cpu,inner_product,gemm,forward_training,,,,mb2ic8oc4,1\n"
        "onednn_verbose,exec,cpu,concat,simple,undef,,,axis:1,2x4:2x4,1\n"
        "onednn_verbose,exec,cpu,reorder,jit,undef,src_f32::blocked:ab:f0 dst_s8::blocked:ba:f0,,,2x4,1\n"
        "onednn_verbose,exec,cpu,inner_product,gemm,forward_inference,,attr-post-ops:eltwise_relu,,mb2ic8oc4,"
        "1\n"
        "onednn_verbose,exec,cpu,lrn,jit,forward_training,,,,mb2ic4,1\n";
    EXPECT_THAT(split(suite_from(reading_of(step + step + step)), '\n'),
                ElementsAre(HasSubstr("3 times"), conv_id + "  repeat=2", "ip:mb2ic8oc4",
                            "concat:2x4:2x4,dir=FWD_I,axis=1", "reorder:2x4,dir=FWD_I,ddt=s8,stag=ab,dtag=ba",
                            "ip:mb2ic8oc4,dir=FWD_I,attr-post-ops=eltwise_relu",
                            testing::StartsWith("# lrn:mb2ic4"), ""));
}

}  // namespace
}  // namespace backlash::readers
