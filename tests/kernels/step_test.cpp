#include "kernels/step.hpp"

#include "base/errors.hpp"
#include "kernels/team.hpp"
#include "probes/process/process_files.hpp"
#include "records/samples/sketch.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::kernels {
namespace {

Outputs digest_of(const std::string& id) {
    return Step(parse_case(id)).digest();
}

TEST(Step, GivesTheSameDigestInEveryLayoutAndNotForAnotherFunction) {
    const std::string conv = "conv:ic16ih9oc32kh3";
    EXPECT_LT(relative_difference(digest_of(conv), digest_of(conv + ",layout=nchw")).value(), 1e-5);
    EXPECT_LT(relative_difference(digest_of(conv), digest_of(conv + ",layout=nhwc")).value(), 1e-5);
    EXPECT_GT(
        relative_difference(digest_of("eltwise:64x64,alg=gelu_erf"), digest_of("eltwise:64x64,alg=gelu_tanh"))
            .value(),
        1e-4);
}

TEST(Step, APassInAnotherLayoutPaysForItsReorders) {
    const Step step(parse_case("conv:ic16ih9oc16kh3,layout=nchw,bwd_data.via=nhwc"));
    EXPECT_THAT(step.plan().at("fwd").reorders, IsEmpty());
    EXPECT_EQ(step.plan().at("bwd_data").layout, "nhwc");
    EXPECT_THAT(step.plan().at("bwd_data").reorders,
                testing::IsSupersetOf({"diff_dst from nchw to nhwc", "diff_src from nhwc to nchw"}));
    EXPECT_EQ(step.routine("bwd_data").timed.size(), 1);
    EXPECT_EQ(step.routine(timed::reorders_of("bwd_data")).timed.size(),
              step.plan().at("bwd_data").reorders.size());
    EXPECT_THROW(step.routine("sideways"), InputError);
}

TEST(Step, AnRnnsGradientsDoNotPileUp) {
    Step step(parse_case("rnn:t3sic8,alg=lstm"));
    step.first_run();
    const auto once = step.results();
    for (int i = 0; i < 3; ++i) step.routine("bwd").time();
    EXPECT_THAT(step.results().at("diff_bias"),
                testing::Pointwise(testing::FloatNear(1e-5F), once.at("diff_bias")));
}

TEST(Step, EveryLaterImplementationCanBeChosen) {
    const Case layer = parse_case("conv:ic16ih9oc16kh3");
    Step step(layer);
    const auto later = step.later_implementations();
    EXPECT_EQ(step.later_implementations(), later);
    for (const auto& [pass, impls] : later) {
        EXPECT_THAT(impls, Not(IsEmpty())) << pass;
        for (const std::string& impl : impls) {
            EXPECT_EQ(Step(layer.with({{pass + ".impl", impl}})).plan().at(pass).impl, impl);
        }
    }
    EXPECT_THAT(message_of<Unsupported>([] { digest_of("conv:ic16ih9oc16kh3,fwd.impl=magic"); }),
                HasSubstr("has no magic for forward; it has"));
}

TEST(Step, RefusesWhatCannotFitBeforeItTouchesMemory) {
    const double before = probes::resident_memory(getpid()).value();
    EXPECT_THAT(message_of<Unsupported>([] { digest_of("eltwise:1000000x1000000x1000"); }),
                HasSubstr("of memory"));
    // Arequest 300 MB of tensors, but a copy of the input for each of a million slices.
    EXPECT_THROW(digest_of("conv:mb1ic1oc1iw17000000kw1000000,layout=nchw,bwd_weights.slice=1"), Unsupported);
    EXPECT_LT(probes::resident_memory(getpid()).value() - before, 100 << 20);
}

TEST(Team, ProbesEveryThreadAndCountsAllocationsForOneExecution) {
    Team team({});
    const Routine allocating{
        .timed = {[] { const std::vector<std::string> block(1, std::string(100, 'x')); }}};
    const ProbeReading reading = team.probe(allocating, 10);
    EXPECT_EQ(std::ssize(reading.threads), team.size());
    EXPECT_EQ(reading.allocations, 3);  // the string, the vector and the string's copy
    for (const ThreadReading& thread : reading.threads) {
        EXPECT_THAT(thread.allowed_cpus, testing::Contains(thread.cpu.value()));
        EXPECT_NE(thread.counters.contains("task_clock_ms"), reading.absent.contains("task_clock_ms"));
    }
}

}  // namespace
}  // namespace backlash::kernels
