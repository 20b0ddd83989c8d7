// Every kind of layer against the plain reference, and every gradient against finite differences of it.

#include <cmath>
#include <numeric>
#include <random>

#include "base/errors.hpp"
#include "kernels/step.hpp"
#include "tests/kernels/reference.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::kernels {
namespace {

Named<Values> widened(const Named<std::vector<float>>& tensors) {
    Named<Values> wide;
    for (const auto& [name, values] : tensors) wide[name] = {values.begin(), values.end()};
    return wide;
}

double dot(const Values& a, const Values& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// The slope, along a direction in one input, of the loss whose gradients are the `diff_` inputs.
double slope(const Case& layer, const Named<Values>& inputs, const std::string& name,
             const Values& direction) {
    constexpr double nudge = 1e-7;
    const auto loss_at = [&](double distance) {
        Named<Values> moved = inputs;
        for (std::size_t i = 0; i < direction.size(); ++i) moved[name][i] += distance * direction[i];
        double loss = 0;
        for (const auto& [output, values] : reference_forward(layer, moved)) {
            loss += dot(values, inputs.at("diff_" + output));
        }
        return loss;
    };
    return (loss_at(nudge) - loss_at(-nudge)) / (2 * nudge);
}

/// `run` is the layer, or its primitives.
void expect_as_reference(const Case& run, const Case& layer) {
    std::optional<Step> step;
    try {
        step.emplace(run);
    } catch (const Unsupported& reason) {
        ASSERT_NE(layer.problem.type, DataType::f32) << reason.what();
        GTEST_SKIP() << reason.what();
    }
    step->first_run();
    // Passes are timed again and again, and must leave nothing behind that changes the results.
    for (const std::string& pass : layer.passes.names()) step->routine(pass).time();
    step->run_from_the_start();
    const Named<Values> inputs = widened(step->inputs());
    const Named<Values> results = widened(step->results());
    const double tolerance = layer.problem.type == DataType::f32 ? 2e-4 : 6e-2;

    for (const auto& [name, expected] : reference_forward(layer, inputs)) {
        EXPECT_GT(dot(expected, expected), 0) << name;
        EXPECT_THAT(results.at(name), testing::Pointwise(testing::DoubleNear(tolerance), expected)) << name;
    }

    std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
    for (const auto& [name, values] : inputs) {
        if (name.starts_with("diff_")) continue;
        const Values& gradient = results.at("diff_" + name);
        ASSERT_EQ(gradient.size(), values.size()) << name;
        // Each direction moves every element, so one that is wrong shows.
        for (int trial = 0; trial < 3; ++trial) {
            Values direction(values.size());
            for (double& component : direction) component = std::normal_distribution()(random);
            EXPECT_NEAR(dot(gradient, direction), slope(layer, inputs, name, direction),
                        tolerance * std::sqrt(dot(gradient, gradient)))
                << name;
        }
    }
}

class Layer : public testing::TestWithParam<std::string> {};

TEST_P(Layer, MatchesTheReferenceAndFiniteDifferences) {
    expect_as_reference(parse_case(GetParam()), parse_case(GetParam()));
}

TEST(Primitives, GiveWhatTheLayerDoes) {
    const std::vector<std::array<std::string, 3>> all{
        {"conv:g2mb2ic4ih6oc6kh3ph1", "", ",dir=FWD_B+BWD_D+BWD_WB"},
        {"conv:mb2ic3ih6oc5kh3sh2", "",
         ",dir=FWD_B+BWD_D+BWD_WB,stag=nhwc,wtag=xba,dtag=aBx8b,attr-scratchpad=user"},
        {"conv:mb2ic8ih6oc8kh3", "", ",dir=FWD_B+BWD_D+BWD_WB,impl=ref,cold-cache=all"},
        {"deconv:mb2ic3ih4oc5kh3sh2", "", ",dir=FWD_B+BWD_D+BWD_WB"},
        {"ip:mb3ic4ih2oc5", "", ",dir=FWD_B+BWD_D+BWD_WB,cold-cache=wei"},
        {"pool:mb2ic3ih7kh3sh2", ",alg=max", ",dir=FWD_D+BWD_D,alg=max,tag=axb"},
        {"pool:mb2ic3ih7kh3ph1", ",alg=avg_p", ",dir=FWD_D+BWD_D,alg=avg_p"},
        {"bnorm:mb3ic5ih4", "", ",dir=FWD_D+BWD_DW,flags=CH,tag=aBx8b"},
        {"lnorm:3x4x9", "", ",dir=FWD_D+BWD_DW,flags=CH"},
        {"eltwise:3x17", ",alg=tanh", ",dir=FWD_D+BWD_D,alg=tanh_dst"},
        {"eltwise:3x17", ",alg=elu,alpha=0.5", ",dir=FWD_D+BWD_D,alg=elu,alpha=0.5,inplace=true"},
        {"softmax:3x5x4", ",alg=logsoftmax,axis=2", ",dir=FWD_D+BWD_D,alg=LOGSOFTMAX,axis=2"},
        {"rnn:l2t3mb2sic4", ",alg=lstm",
         ",dir=FWD_D+BWD_DW,alg=VANILLA_LSTM,tag=ntc:any:ntc,trivial-strides=false"},
        {"rnn:l1t3mb2sic4", ",alg=gru,direction=bi", ",dir=FWD_D+BWD_DW,alg=VANILLA_GRU,direction=concat"}};
    for (const auto& [problem, of_layer, of_primitives] : all) {
        SCOPED_TRACE(problem + of_primitives);
        expect_as_reference(parse_case(problem + of_primitives), parse_case(problem + of_layer));
    }
}

/// Each case with each of the options.
auto crossed(const std::vector<std::string>& cases, const std::vector<std::string>& options) {
    std::vector<std::string> all;
    for (const std::string& text : cases) {
        for (const std::string& option : options) all.push_back(text + option);
    }
    return testing::ValuesIn(all);
}

std::string name_for(const testing::TestParamInfo<std::string>& info) {
    std::string name = info.param;
    for (char& character : name) character = std::isalnum(character) != 0 ? character : '_';
    return name;
}

INSTANTIATE_TEST_SUITE_P(Layouts, Layer,
                         crossed({"conv:ic3iw9oc5kw3pw1",
                                  "conv:ic5ih7iw8oc18kh3kw2sh2sw1ph1pw0",
                                  "conv:ic2id4oc3kd2pd1",
                                  "conv:g2ic4ih6oc6kh3dh1ph2",
                                  "conv:g18ic18ih7oc18kh5ph2",
                                  "conv:ic3oc2ih8oh4kh3sh2",
                                  "deconv:ic3ih4oc5kh3sh2ph1",
                                  "deconv:g2ic4iw5oc6kw3dw1",
                                  "deconv:ic2id3oc2kd2sd2",
                                  "ip:mb3ic7oc5",
                                  "ip:mb3ic4ih3oc5",
                                  "pool:ic3ih7kh3sh2ph1,alg=max",
                                  "pool:ic3iw9kw2dw1,alg=max",

                                  "pool:ic3ih6kh3ph1,alg=avg_np",
                                  "pool:ic2id4kd3pd1,alg=avg_p",
                                  "bnorm:mb3ic5ih4eps1e-3",
                                  "bnorm:mb6ic5",
                                  "lnorm:3x4x9",
                                  "eltwise:2x3x4x5",
                                  "softmax:2x5x3x4",
                                  "softmax:3x4x7,axis=-1,alg=logsoftmax",
                                  "reorder:2x5x3x4",
                                  "matmul:5x7:7x3",
                                  "rnn:t3mb2sic4,alg=lstm",
                                  "binary:2x3x4x5:1x3x1x5,alg=mul"},
                                 {"", ",layout=nchw", ",layout=nhwc", ",dt=bf16", ",dt=f16"}),
                         name_for);

INSTANTIATE_TEST_SUITE_P(Matmul, Layer,
                         crossed({"matmul:5x7:7x3", "matmul:2x5x7:2x7x3", "matmul:2x3x5x7:1x1x7x3",
                                  "matmul:1x3x5x7:2x1x7x3"},
                                 {"", ",transpose=a", ",transpose=b",
                                  ",transpose=ab,fwd.via=nchw,bwd_data.via=any,bwd_weights.via=nchw"}),
                         name_for);

INSTANTIATE_TEST_SUITE_P(Rnn, Layer,
                         crossed({"rnn:t4mb3sic5slc7", "rnn:l2t3mb2sic4,direction=bi",
                                  "rnn:l3t3mb2sic4,direction=reverse", "rnn:t3mb2sic4slc3,direction=sum"},
                                 {",alg=lstm", ",alg=gru", ",alg=rnn_relu", ",alg=rnn_tanh"}),
                         name_for);

INSTANTIATE_TEST_SUITE_P(Binary, Layer,
                         crossed({"binary:3x4x5:3x4x5", "binary:3x1x5:1x4x5", "binary:3x4x5:1x4x1,sum=matmul",
                                  "binary:3x1x5x2:1x4x1x2,expand=yes,sum=matmul,layout=nhwc",
                                  "binary:1x1:4x6,expand=yes"},
                                 {",alg=add", ",alg=sub", ",alg=mul", ",alg=div", ",alg=max", ",alg=min"}),
                         name_for);

INSTANTIATE_TEST_SUITE_P(Eltwise, Layer,
                         crossed({"eltwise:3x37,alg="},
                                 {"relu,alpha=0.1", "gelu_erf", "gelu_tanh", "tanh", "logistic", "swish",
                                  "elu", "clip,beta=0.5", "exp", "log", "sqrt", "square", "abs", "mish",
                                  "linear,alpha=2,beta=1"}),
                         name_for);

INSTANTIATE_TEST_SUITE_P(
    Rewrites, Layer,
    crossed({"conv:g18ic18ih8oc18kh7ph3", "conv:ic3ih5iw11oc5kh2kw5sw2dw1pw3,layout=nchw"},
            {",via=nhwc", ",bwd_data.via=nChw8c,bwd_weights.via=nchw", ",pad=16", ",bwd_weights.slice=3",
             ",bwd_weights.slice=1,via=nhwc", ",fwd.impl=ref:any"}),
    name_for);

INSTANTIATE_TEST_SUITE_P(OtherRewrites, Layer,
                         testing::Values("ip:mb3ic7oc5,pad=8", "ip:mb3ic7ih2oc5,weights=plain",
                                         "deconv:ic3ih4oc5kh3,pad=8,via=nhwc",
                                         "pool:ic9ih6kh2sh2,layout=nchw,via=nChw8c",
                                         "pool:ic11ih5iw6kh2kw3sh2sw3,loop=yes",
                                         "bnorm:ic9ih4,layout=nchw,via=nhwc", "softmax:2x9x3,via=nhwc",
                                         "reorder:2x17x3x3,from=nChw16c,to=nchw"),
                         name_for);

}  // namespace
}  // namespace backlash::kernels
