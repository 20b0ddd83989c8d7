#include <cmath>
#include <numeric>

#include "base/segment.hpp"
#include "kernels/training/network.hpp"
#include "kernels/training/trainer.hpp"
#include "kernels/training/update.hpp"
#include "probes/process/allocator.hpp"
#include "records/samples/sketch.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::kernels {
namespace {

void run_all(const std::vector<Stage>& stages) {
    for (const Stage& stage : stages) stage.run();
}

double dot(Floats one, Floats other) {
    return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

class EveryModel : public testing::TestWithParam<std::string> {
protected:
    static Job job() {
        const Model& model = models().at(GetParam());
        return {.model = GetParam(),
                .optimizer = model.optimizer,
                .rate = model.rate,
                .batch = 16,
                .data = synthetic_data};
    }
};

// The loss here is a fixed weighting of the scores. The batch is smaller than the network was made for.
TEST_P(EveryModel, HasTheGradientsOfFiniteDifferences) {
    Network network(models().at(GetParam()), {6, 17, 18, 4});
    network.set_batch(5);
    float angle = 0;
    for (float& pixel : network.images()) pixel = std::abs(std::sin(angle += 1.7F + angle * 1e-3F));
    fill(*network.scores().gradient, {});
    // Without a shift, the next norm undoes the scale of a channel that a depthwise layer keeps apart.
    for (const Parameter& parameter : network.parameters()) {
        if (parameter.value.name.ends_with("shift")) std::ranges::fill(parameter.value.floats(), 0.3F);
    }
    const auto loss = [&] {
        run_all(network.forward());
        return dot(network.scores().value.floats(), network.scores().gradient->floats());
    };
    loss();
    run_all(network.backward());
    for (const Parameter& parameter : network.parameters()) {
        const Floats values = parameter.value.floats();
        const Floats gradient = parameter.gradient.floats();
        const double slope = std::sqrt(dot(gradient, gradient));
        // Only a bias or a shift in front of a batch norm changes nothing.
        const bool is_offset =
            parameter.value.name.ends_with("bias") || parameter.value.name.ends_with("shift");
        if (slope < 1e-3 && is_offset && (GetParam() == "convnet" || GetParam() == "mobilenet")) continue;
        const auto move = [&](double distance) {
            for (std::size_t i = 0; i < values.size(); ++i) {
                values[i] += static_cast<float>(distance / slope) * gradient[i];
            }
            return loss();
        };
        constexpr double reach = 1e-3;
        const double above = move(reach);
        const double below = move(-2 * reach);
        move(reach);
        EXPECT_NEAR((above - below) / (2 * reach) / slope, 1, 0.03) << parameter.value.name;
    }
}

TEST_P(EveryModel, LearnsAlsoWithChangingShapes) {
    Job varied = job();
    varied.vary_shapes = true;
    const Team team({});
    Trainer trainer(team, varied);
    const TrainingSample first = trainer.train({0, 1});
    trainer.train({1e9, 150});
    const TrainingSample last = trainer.train({1e9, 30});
    EXPECT_LT(*last.loss, 0.8 * *first.loss);
    EXPECT_NEAR(last.pace.batch, 12, 2);
    EXPECT_GT(last.creations, 3);
    EXPECT_EQ(last.steps, 181);
}

TEST_P(EveryModel, GoesOnFromASnapshotInAnotherTrainer) {
    const Team team({});
    Trainer other(team, job());
    const Segment snapshot = Segment::of_size(other.state_bytes());
    double expected = 0;
    {
        Trainer trainer(team, job());
        trainer.train({1e9, 5});
        trainer.save(snapshot.id());
        trainer.time_steps(3);
        const TrainingSample next = trainer.train({0, 1});
        EXPECT_EQ(next.creations, 0);
        expected = *next.loss;
    }
    other.resume({.snapshot = snapshot.id(), .steps = 3});
    EXPECT_NEAR(*other.train({0, 1}).loss, expected, 2e-3);
}

TEST_P(EveryModel, GivesTheSameResultsForTheSameStepAndOthersForTheNext) {
    const Team team({});
    Trainer one(team, job());
    Trainer other(team, job());
    one.advance({});
    other.advance({.is_sampled = true});
    EXPECT_LT(relative_difference(one.digest(), other.digest()).value(), 1e-4);
    EXPECT_TRUE(one.digest().contains(gradient_of_layer + std::string("dense1")));
    other.advance({2, true});
    EXPECT_GT(relative_difference(one.digest(), other.digest()).value(), 0.1);
    EXPECT_EQ(other.take_stretch(true).steps, 3);
}

INSTANTIATE_TEST_SUITE_P(Training, EveryModel, testing::ValuesIn(models().names()),
                         [](const auto& instance) { return instance.param; });

TEST(Training, AnotherBatchSizeKeepsTheTensors) {
    const auto addresses = [](const Network& network) {
        std::vector<const float*> all;
        for (const Flow& flow : network.flows()) all.push_back(flow.value.floats().data());
        return all;
    };
    Network network(models().at("lenet"), {8, 28, 28, 10});
    const auto before = addresses(network);
    network.set_batch(5);
    EXPECT_EQ(addresses(network), before);
}

// The expected values are PyTorch's.
TEST(Update, FollowsTheUsualFormulas) {
    for (const auto& [optimizer, expected] :
         {std::pair(Optimizer::sgd, 0.85F), {Optimizer::momentum, 0.67F}, {Optimizer::adam, 0.853053F}}) {
        std::vector<float> values(100, 1);
        std::vector<float> gradient(100, 2);
        std::vector parameters{Trainable(optimizer, values, gradient)};
        update(optimizer, 0.1, 1, parameters);
        std::ranges::fill(gradient, -0.5F);
        update(optimizer, 0.1, 2, parameters);
        EXPECT_THAT(values, testing::Each(testing::FloatNear(expected, 1e-5F))) << name_of(optimizer);
    }
}

TEST(Sampler, CountsDenormalsAndNeitherZerosNorTheSmallestNormal) {
    constexpr float smallest = std::numeric_limits<float>::min();
    std::vector<float> values;
    for (int i = 0; i < 100'000; ++i) values.insert(values.end(), {-smallest / 2, 0, -0.0F, smallest});
    EXPECT_NEAR(denormal_share({values}).value(), 0.25, 0.03);
    EXPECT_EQ(denormal_share({Floats()}), std::nullopt);
}

TEST(Faults, VanishingGradientsShowInTheSharesAndTheFlags) {
    const Team team({});
    Trainer trainer(team, {.model = "mlp", .rate = 0.01, .batch = 8, .data = synthetic_data});
    EXPECT_EQ(trainer.train({0, 1}).denormals.at("gradients"), 0);
    trainer.plant({Fault::denormals});
    const TrainingSample stretch = trainer.train({0, 1});
    EXPECT_GT(stretch.denormals.at("gradients"), 0.3);
    EXPECT_NE(stretch.threads.front().met_denormals, false);
}

TEST(Faults, ALeakIsInUseAndFragmentsAreOnlyHeld) {
    constexpr double bytes = 16 << 20;
    for (const Fault fault : {Fault::fragmentation, Fault::leak}) {
        const AllocatorState before = probes::read_allocator();
        HeapFault(fault, bytes).step();
        const AllocatorState after = probes::read_allocator();
        EXPECT_NEAR((*after.in_use_bytes - *before.in_use_bytes) / bytes, fault == Fault::leak ? 1 : 0, 0.1);
        if (fault == Fault::fragmentation) {
            EXPECT_GT((*after.held_bytes - *before.held_bytes) / bytes, 0.5);
        }
    }
}

}  // namespace
}  // namespace backlash::kernels
