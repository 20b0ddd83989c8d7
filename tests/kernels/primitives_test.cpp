// What only a primitive can state, against the formulas in oneDNN's documentation.

#include <cmath>

#include "base/errors.hpp"
#include "kernels/onednn.hpp"
#include "kernels/step.hpp"
#include "tests/kernels/reference.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::kernels {
namespace {

struct Ran {
    explicit Ran(const std::string& id) : stated(parse_case(id)) {
        Step step(stated);
        // Executions add to what the last one left, and must not change the digest.
        step.first_run();
        step.routine(timed::step).time();
        step.run_from_the_start();
        for (const auto& [name, values] : step.inputs()) in[name] = {values.begin(), values.end()};
        for (const auto& [name, values] : step.results()) out[name] = {values.begin(), values.end()};
        impl = step.plan().begin()->second.impl;
    }

    /// The element of an input that goes with that of the output, which it is broadcast to.
    double at(const Argument& argument, std::size_t place) const {
        const auto& tensors = stated.problem.primitives.begin()->second.tensors;
        const Dims& full = tensors.at(Arg::dst).dims;
        const Dims& own = tensors.at(argument).dims;
        std::size_t index = 0;
        std::size_t stride = 1;
        for (std::size_t axis = full.size(); axis-- > 0; place /= full[axis]) {
            index += own[axis] > 1 ? place % full[axis] * stride : 0;
            stride *= own[axis];
        }
        return in.at(tensor_name(argument))[index];
    }

    /// The products of a layer, from its inputs less their zero points, and without a bias.
    Values products_of(const std::string& layer) const {
        Named<Values> inputs{{"src", in.at("src")}, {"weights", in.at("weights")}, {"bias", Values(1000)}};
        for (const std::string name : {"src", "weights"}) {
            for (double& value : inputs[name]) value -= in.value_or(name + "_zero_points", {0}).front();
        }
        return reference_forward(parse_case(layer), inputs).at("dst");
    }

    void expect(const std::function<double(std::size_t)>& formula, double tolerance = 1e-3) const {
        Values expected(out.at("dst").size());
        for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = formula(i);
        EXPECT_GT(std::ranges::max(expected) - std::ranges::min(expected), 4 * tolerance) << stated.id;
        EXPECT_THAT(out.at("dst"), testing::Pointwise(testing::DoubleNear(tolerance), expected)) << stated.id;
    }

    Case stated;
    Named<Values> in;
    Named<Values> out;
    std::string impl;
};

constexpr double a_rounding = 0.501;

Argument operand_of(PostOp::Kind kind, std::size_t index) {
    return PostOp{kind}.operand(index);
}

TEST(StatedPrimitive, AppliesItsPostOpsInOrder) {
    const std::string layer = "conv:mb2ic3ih5oc4kh3";
    const Ran ran(
        layer +
        ",dir=FWD_I,attr-post-ops=sum:0.5+relu:0.25+add:f32:per_oc+linear:2:1+mul:f32:per_tensor:axb");
    const Values products = ran.products_of(layer);
    ran.expect([&](std::size_t i) {
        const double summed = products[i] + 0.5 * ran.in.at("earlier_dst")[i];
        const double shifted = std::max(summed, summed / 4) + ran.at(operand_of(PostOp::Kind::binary, 2), i);
        return (2 * shifted + 1) * ran.at(operand_of(PostOp::Kind::binary, 4), i);
    });
}

TEST(StatedPrimitive, HasASlopeForEachChannelInAPrelu) {
    const std::string layer = "conv:mb2ic3ih5oc4kh3";
    const Ran ran(layer + ",dir=FWD_I,attr-post-ops=prelu:per_oc");
    const Values products = ran.products_of(layer);
    ran.expect([&](std::size_t i) {
        return products[i] * (products[i] > 0 ? 1 : ran.at(operand_of(PostOp::Kind::prelu, 0), i));
    });
}

TEST(StatedPrimitive, ScalesIntegersBeforeTheBiasAndAfterThePostOpsInEveryVersion) {
    const std::vector<std::tuple<std::string, std::string, std::size_t>> all{
        {"conv:g2mb2ic8ih5oc6kh3", ",dir=FWD_B,dt=u8:s8:s8,attr-zero-points=src:common:2+dst:common:-3", 9},
        {"conv:mb2ic8ih5oc6kh3", ",dir=FWD_B,dt=s8:s8:s8", 9},
        {"ip:mb4ic16oc6", ",dir=FWD_B,dt=u8:s8:s8", 1},
        {"matmul:4x16:16x6",
         ",dir=FWD_I,dt=u8:s8:s8,bia-dt=f32,attr-zero-points=src:common:1+wei:common:2+dst:common:5", 1}};
    for (const auto& [layer, options, points] : all) {
        const Ran ran(layer + options +
                      ",attr-scales=src:common:0.25+wei:per_oc+dst:common:0.5,attr-post-ops=linear:0.5:3");
        const Values products = ran.products_of(layer);
        ran.expect(
            [&, points = points](std::size_t i) {
                const std::size_t channel = i / points % 6;
                const double sum =
                    0.25 * ran.in.at("weights_scales")[channel] * products[i] + ran.in.at("bias")[channel];
                return std::clamp((0.5 * sum + 3) / 0.5 + ran.in.value_or("dst_zero_points", {0}).front(),
                                  -128.0, 127.0);
            },
            a_rounding);
    }
}

TEST(StatedPrimitive, MultipliesMatricesWithGapsOrSizesThatComeLate) {
    const std::string layer = "matmul:2x3x4:2x4x5";
    for (const char* options :
         {",strides=40x9x1::50x7x1", ",stag=acb,wtag=abc,dtag=abc,runtime_dims_masks=2:4",
          ",attr-fpmath=strict"}) {
        const Ran ran(layer + ",dir=FWD_I,bia-dt=f32,bia_mask=4" + options);
        const Values products = ran.products_of(layer);
        ran.expect([&](std::size_t i) { return products[i] + ran.at(Arg::bias, i); });
    }
}

TEST(StatedPrimitive, ReordersBetweenAnyLayoutsAndTypes) {
    for (const char* tags :
         {",stag=ba,dtag=Ab4a", ",stag=BA8b4a,dtag=ab", ",stag=ab,dtag=AB2a4b2a", ",strides=20x2:1x9"}) {
        const Ran ran(
            std::string(
                "reorder:7x9,dir=FWD_I,ddt=s8,attr-scales=src:common:50,attr-zero-points=dst:common:3") +
            tags);
        ran.expect([&](std::size_t i) { return 50 * ran.in.at("src")[i] + 3; }, a_rounding);
    }
}

TEST(StatedPrimitive, LaysBlocksOutAsOneDnnsOwnTagsDo) {
    const MemoryDesc blocked({5, 9, 2}, DataType::f32, "aBc8b");
    EXPECT_EQ(blocked.bytes(), sizeof(float) * 5 * 16 * 2);
    const Descriptor chosen = describe({.kind = LayerKind::eltwise, .algorithm = "eltwise_relu"},
                                       {{Arg::src, blocked}, {Arg::dst, blocked}});
    EXPECT_EQ(layout_name(chosen.argument(Arg::dst)), "nChw8c");
}

TEST(StatedPrimitive, SumsAndConcatenates) {
    const Ran sum("sum:2x9x3,sdt=f32:s8:f32,ddt=f32,stag=abx:axb:aBx8b,dtag=axb,scales=2:0.5:-1");
    sum.expect([&](std::size_t i) {
        return 2 * sum.at(nth_src(0), i) + sum.at(nth_src(1), i) / 2 - sum.at(nth_src(2), i);
    });
    const Ran joined("concat:2x3x4:2x5x4,stag=axb");
    joined.expect([&](std::size_t i) {
        return i % 32 < 12 ? joined.in.at("src0")[i / 32 * 12 + i % 32]
                           : joined.in.at("src1")[i / 32 * 20 + i % 32 - 12];
    });
}

TEST(StatedPrimitive, ScalesEachOperandOfABinaryAndComparesThem) {
    const Ran added("binary:2x3x4:1x3x1,dir=FWD_I,sdt=u8:s8,ddt=s8,attr-scales=src:common:2+src1:common:3");
    added.expect([&](std::size_t i) { return 2 * added.at(Arg::src, i) + 3 * added.at(Arg::src_1, i); });
    const Ran compared("binary:2x3x4:2x3x4,dir=FWD_I,alg=GE,inplace=true");
    compared.expect(
        [&](std::size_t i) { return compared.at(Arg::src, i) >= compared.at(Arg::src_1, i) ? 1 : 0; });
}

TEST(StatedPrimitive, NormalisesByGivenStatisticsAndFusesARelu) {
    const Ran ran("bnorm:mb2ic3iw4eps0.5,dir=FWD_I,flags=GCR");
    ran.expect([&](std::size_t i) {
        const auto of_channel = [&](const char* name) { return ran.in.at(name)[i / 4 % 3]; };
        return std::max(of_channel("scale") * (ran.in.at("src")[i] - of_channel("mean")) /
                            std::sqrt(of_channel("variance") + 0.5),
                        0.0);
    });
}

/// One step of one cell of 4 units on one example.
struct OneStep : Ran {
    explicit OneStep(const std::string& options) : Ran("rnn:l1t1mb1sic4,dir=FWD_I," + options) {}

    double product(const char* weights, const Values& vector, std::size_t gate, std::size_t unit) const {
        const Values& matrix = in.at(weights);
        double sum = 0;
        for (std::size_t row = 0; row < 4; ++row) {
            sum += vector[row] * matrix[row * matrix.size() / 4 + 4 * gate + unit];
        }
        return sum;
    }

    double of_input(std::size_t gate, std::size_t unit, double scale = 1) const {
        return product("weights_layer", in.at("src"), gate, unit) / scale + in.at("bias")[4 * gate + unit];
    }
    double of_state(std::size_t gate, std::size_t unit) const {
        return product("weights_iter", in.at("src_iter"), gate, unit);
    }
    double gate(std::size_t which, std::size_t unit, double more = 0) const {
        return 1 / (1 + std::exp(-of_input(which, unit) - of_state(which, unit) - more));
    }
};

TEST(StatedPrimitive, RunsAnLstmWithPeepholesAndAProjection) {
    const OneStep ran("alg=VANILLA_LSTM,with-peephole=true,with-projection=true");
    const Values& peephole = ran.in.at("weights_peephole");
    Values hidden;
    for (std::size_t unit = 0; unit < 4; ++unit) {
        const double earlier = ran.in.at("src_iter_c")[unit];
        const double cell = ran.gate(1, unit, peephole[4 + unit] * earlier) * earlier +
                            ran.gate(0, unit, peephole[unit] * earlier) *
                                std::tanh(ran.of_input(2, unit) + ran.of_state(2, unit));
        hidden.push_back(ran.gate(3, unit, peephole[8 + unit] * cell) * std::tanh(cell));
    }
    ran.expect([&](std::size_t unit) { return ran.product("weights_projection", hidden, 0, unit); });
}

TEST(StatedPrimitive, RunsGrusThatResetLateOrAttend) {
    for (const std::string cell : {"LBR_GRU", "LBR_AUGRU"}) {
        const OneStep ran("alg=" + cell);
        ran.expect([&](std::size_t unit) {
            const double update = ran.gate(0, unit) * (1 - ran.in.value_or("attention", {0}).front());
            const double candidate =
                std::tanh(ran.of_input(2, unit) +
                          ran.gate(1, unit) * (ran.of_state(2, unit) + ran.in.at("bias")[12 + unit]));
            return update * ran.in.at("src_iter")[unit] + (1 - update) * candidate;
        });
    }
}

TEST(Library, NamesAnInstructionSetOfThisArchitecture) {
#if defined(__aarch64__)
    EXPECT_THAT(library_facts().isa, testing::MatchesRegex("asimd|sve_[0-9]+"));
#else
    EXPECT_THAT(library_facts().isa, testing::MatchesRegex("sse41|avx.*"));
#endif
}

TEST(StatedPrimitive, QuantisesAnLstm) {
#if defined(__aarch64__)
    GTEST_SKIP() << "oneDNN has no int8 LSTM for Arm";
#endif
    const OneStep ran("alg=VANILLA_LSTM,cfg=u8u8u8f32,scaling=per_oc");
    const double scale = ran.stated.problem.primitives.at(pass::fwd).op.attributes.rnn.value().data_scale;
    ran.expect(
        [&](std::size_t unit) {
            const auto sum = [&](std::size_t gate) {
                return ran.of_input(gate, unit, scale) + ran.of_state(gate, unit) / scale;
            };
            const auto gate = [&](std::size_t which) { return 1 / (1 + std::exp(-sum(which))); };
            // Its unsigned state cuts off what is below 0.
            return std::max(
                gate(3) * std::tanh(gate(1) * ran.in.at("src_iter_c")[unit] + gate(0) * std::tanh(sum(2))),
                0.0);
        },
        1 / scale);
}

TEST(StatedPrimitive, TakesTheFirstImplementationThatItsFilterAllows) {
    const std::string id = "conv:mb2ic8ih6oc8kh3,dir=FWD_I";
    const std::string usual = Ran(id).impl;
    EXPECT_THAT(Ran(id + ",impl=made_up/ref").impl, testing::HasSubstr("ref"));
    EXPECT_NE(Ran(id + ",skip-impl=" + usual).impl, usual);
    EXPECT_THROW(Ran(id + ",impl=made_up"), Unsupported);
}

TEST(StatedPrimitive, IsSkippedWhereTheLibraryOrItsSenseForbids) {
    EXPECT_THROW(Ran("conv:mb2ic8ih6oc8kh3,dir=BWD_D,attr-post-ops=relu"), Unsupported);
    EXPECT_THROW(Ran("binary:4x4:4x4,dir=FWD_I,ddt=s8,inplace=true"), Unsupported);
}

}  // namespace
}  // namespace backlash::kernels
