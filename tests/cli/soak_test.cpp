// Short soaks. What they find depends on the clock, so only the rest is asserted.

#include <csignal>

#include "tests/cli/program.hpp"

namespace backlash::cli {
namespace {

class Soaking : public Program {
protected:
    static constexpr const char* soak = "backlash soak --format json --record r.jsonl --fail-on none ";

    /// Gives the worker's id.
    pid_t start_endless() {
        launcher = start(std::string("exec ") + soak + "--data synthetic --batch 4 --duration 1h");
        EXPECT_TRUE(eventually([&] { return split(contents("r.jsonl"), '\n').size() > 8; }));
        const std::string id = std::to_string(launcher->id());
        return static_cast<pid_t>(
            to_integer(trimmed(try_read("/proc/" + id + "/task/" + id + "/children").value())).value());
    }

    std::unique_ptr<experiments::Process> launcher;
};

TEST_F(Soaking, LeNetLearnsFashionMnistInOneEpoch) {
    const Outcome run = shell(std::string(soak) + "--model lenet --batch 64 --epochs 1 --no-experiments");
    // A fast machine is done too soon for a verdict, and a busy one may leave it open.
    ASSERT_EQ(run.status, run.json()["unjudged"].empty() ? 0 : 3) << run.err;
    const auto training = run.json()["training"];
    EXPECT_EQ(training["steps"], 938);
    EXPECT_GE(training["test_accuracy"], 0.82);
    EXPECT_LT(training["last_loss"], training["first_loss"]);
    EXPECT_THAT(run.err, HasSubstr("An epoch is 938 steps"));
    EXPECT_EQ(shell("backlash report r.jsonl --format json --fail-on none").out, run.out);
    EXPECT_THAT(shell("backlash report r.jsonl").out,
                AllOf(HasSubstr("conv2"), HasSubstr("outside kernels")));
}

TEST_F(Soaking, LoopsCasesForwardAndThenBackward) {
    const auto report = shell(std::string(soak) + "ip:mb4ic8oc8 eltwise:4x8 --steps 20").json();
    std::vector<std::string> passes;
    for (const auto& part : report["training"]["parts"]) passes.push_back(part["pass"]);
    EXPECT_THAT(passes, ElementsAre("fwd", "fwd", "bwd", "bwd_data", "bwd_weights"));
    EXPECT_EQ(report["training"]["steps"], 20);
    EXPECT_FALSE(report["training"].contains("first_loss"));
    EXPECT_EQ(report["unjudged"][0]["reason"], "too_short");
    EXPECT_EQ(shell("backlash report r.jsonl").status, 3);
}

TEST_F(Soaking, ALossThatTurnsNanIsReportedWithItsStep) {
    const Outcome run =
        shell(std::string(soak) + "--model mlp --data synthetic --optimizer sgd --rate 1e9 --steps 30");
    const auto training = run.json()["training"];
    EXPECT_THAT(training.value("nan_step", 0), AllOf(testing::Gt(1), testing::Lt(30)));
    EXPECT_FALSE(training.contains("last_loss"));
    EXPECT_THAT(run.json().value("summary", ""), HasSubstr("NaN at step"));
    EXPECT_THAT(shell("backlash report r.jsonl").out, HasSubstr("synthetic data"));
}

TEST_F(Soaking, APlantedFaultLeavesOnlyItsEffectsInTheRecord) {
    const Outcome run = shell(std::string(soak) + "--data synthetic --batch 8 --steps 60 --inject churn");
    EXPECT_THAT(run.err, HasSubstr("Planting"));
    EXPECT_THAT(contents("r.jsonl"), AllOf(Not(HasSubstr("churn")), HasSubstr(R"("vary_shapes":false)"),
                                           HasSubstr(R"("what":"fixed_shapes")")));
    EXPECT_EQ(run.json()["training"]["signals"]["creations"]["early"], 0);
    EXPECT_GT(run.json()["training"]["signals"]["creations"]["late"], 0);
}

TEST_F(Soaking, TheRecordOpensWhileItRunsAndAfterAKill) {
    start_endless();
    const auto running = shell("backlash report r.jsonl --format json").json();
    EXPECT_EQ(running["complete"], false);
    kill(launcher->id(), SIGKILL);
    finish(*launcher);
    EXPECT_GE(shell("backlash report r.jsonl --format json").json()["training"]["steps"],
              running["training"]["steps"]);
}

TEST_F(Soaking, ACrashedWorkerLeavesWhatWasMeasured) {
    kill(start_endless(), SIGSEGV);
    const Outcome run = finish(*launcher);
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.json()["training"].value("error", ""), HasSubstr("signal 11"));
    EXPECT_GT(run.json()["training"]["steps"], 1);
}

TEST_F(Soaking, AFullDiskCostsTheRestOfTheRecordAndNotTheReport) {
    const Outcome run = shell(std::string("(ulimit -f 8; exec ") + soak + "eltwise:4x8 --steps 1000) | cat");
    EXPECT_EQ(run.json()["training"]["steps"], 1000);
    EXPECT_THAT(run.err, HasSubstr("is incomplete"));
    EXPECT_THAT(shell("backlash report r.jsonl --format json").json()["training"].value("steps", 0),
                AllOf(testing::Gt(1), testing::Lt(1000)));
}

TEST_F(Soaking, BadInputIsNamedAndLeavesNoRecord) {
    folder.write("data/train-images-idx3-ubyte", std::string("\0\0\10\3\0", 5));
    folder.write("data/train-labels-idx1-ubyte", "");
    for (const auto& [arguments, complaint] :
         Named<std::string>{{"--data data", "train-images-idx3-ubyte is truncated"},
                            {"--data nowhere", "nowhere"},
                            {"--model resnet", "lenet, mlp"},
                            {"--steps 0", "--steps takes"},
                            {"--steps 5 --epochs 1", "only one"},
                            {"--data synthetic --batch 99999", "only 12800"},
                            {"eltwise:4x8 --epochs 1", "--epochs is for a model"},
                            {"--inject bugs", "fragmentation"}}) {
        const Outcome run = shell(soak + arguments);
        EXPECT_EQ(run.status, 2) << arguments;
        EXPECT_THAT(run.err, HasSubstr(complaint));
        EXPECT_THAT(contents("r.jsonl"), IsEmpty());
    }
}

}  // namespace
}  // namespace backlash::cli
