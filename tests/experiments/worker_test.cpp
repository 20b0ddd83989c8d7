#include "experiments/sides/worker.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include "base/text.hpp"
#include "experiments/pairing/alternation.hpp"
#include "experiments/run/time_left.hpp"
#include "experiments/sides/testbed.hpp"
#include "experiments/sides/training.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::experiments {
namespace {

/// A worker in a line of shell, which says hello and then does `rest`. `say` sends a line, and `hear` waits
/// for one.
Command scripted(const std::string& rest, int protocol = 1) {
    return {
        {"bash", "-c",
         R"(say() { echo "$1" >&"$BACKLASH_FD"; }; hear() { read -r -u "$BACKLASH_FD" request; }; say '{"protocol":)" +
             std::to_string(protocol) + "}'; " + rest}};
}

std::string failure_of(const std::string& script, double patience_ms = 60'000) {
    return message_of<MeasurementError>([&] {
        Worker worker(scripted(script));
        worker.set_patience(patience_ms);
        worker.take_turn("fwd", 2);
    });
}

char state_of(pid_t process) {
    const std::string status = try_read("/proc/" + std::to_string(process) + "/stat").value_or(") -");
    return status.at(status.rfind(')') + 2);
}

TEST(Worker, ACrashIsReportedWithItsSignalAndLastWords) {
    EXPECT_THAT(failure_of("hear; echo 'out of luck'; kill -SEGV $$"),
                AllOf(HasSubstr("signal 11"), HasSubstr("out of luck")));
    EXPECT_THAT(failure_of("exit 7"), HasSubstr("exited with status 7"));
}

TEST(Worker, OneThatSpinsOrSleepsForeverIsGivenUp) {
    EXPECT_THAT(failure_of("while :; do :; done", 300), HasSubstr("--timeout"));
    EXPECT_THAT(failure_of("hear; hear"), HasSubstr("used no CPU"));
}

TEST(Worker, TheBuiltInOneHasItsPlacesInOpenMpToo) {
    Progress progress;
    const Testbed testbed({.threads = 1}, onednn_worker("", progress));
    const auto worker = testbed.start_worker();
    EXPECT_THAT(try_read("/proc/" + std::to_string(worker->process().id()) + "/environ").value(),
                HasSubstr("OMP_PLACES={" + std::to_string(testbed.context().pinned_to.at(0)) + "}"));
}

TEST(Worker, NonsenseIsAnErrorThatNamesIt) {
    EXPECT_THAT(failure_of("hear; say hello; hear"), HasSubstr("breaks the worker protocol"));
    EXPECT_THAT(failure_of("hear; say '{}'; hear"), HasSubstr("lacks 'ms'"));
    EXPECT_THAT(failure_of(R"(hear; say '{"ms":[1,-1]}'; hear)"), HasSubstr("none negative"));
    EXPECT_THAT(failure_of(R"(hear; say '{"error":"no such pass"}'; hear)"), HasSubstr("no such pass"));
    EXPECT_THAT(message_of<MeasurementError>([] { Worker(scripted("hear", 9)); }), HasSubstr("protocol 9"));
    EXPECT_THAT(message_of<MeasurementError>([] { Worker({{"/no/such/worker"}}); }),
                HasSubstr("cannot start /no/such/worker: No such file"));
}

TEST(Worker, IsGoneWithItsObjectEvenIfStopped) {
    pid_t process = 0;
    {
        Worker worker(scripted("hear"));
        process = worker.process().id();
        worker.process().stop();
        EXPECT_EQ(state_of(process), 'T');
    }
    EXPECT_EQ(state_of(process), '-');
}

TEST(Alternation, GivesEachPassOneTurnInARoundAndStopsTheIdleWorker) {
    const auto answering = [](const std::string& ms) {
        return scripted(R"(while hear; do say '{"ms":[)" + ms + "]}'; done");
    };
    Worker slow(answering("300"));
    Worker fast(answering("100"));
    Samples slow_side;
    Samples fast_side;
    Alternation alternation;
    alternation.add(slow, slow_side, {"fwd", "bwd"});
    alternation.add(fast, fast_side, {"fwd"});
    for (int round = 0; round < 3; ++round) {
        alternation.time_round();
        EXPECT_NE(state_of(slow.process().id()) == 'T', state_of(fast.process().id()) == 'T');
    }
    EXPECT_THAT(slow_side.turns.names(), ElementsAre("fwd", "bwd"));
    EXPECT_THAT(slow_side.turns.at("bwd").ms, ElementsAre(300, 300, 300));
    EXPECT_THAT(fast_side.turns.at("fwd").ms, ElementsAre(100, 100, 100));
}

/// Each turn of this side takes as many milliseconds as its name has letters, and is noted in the log.
struct LoggedSide : Side {
    LoggedSide(std::string own_name, std::vector<std::string>& shared_log)
        : name(std::move(own_name)), log(shared_log) {}

    std::vector<TurnSample> take_turn(const std::string& /*pass*/, int /*repeats*/) override {
        if (log.size() == fails_at) throw MeasurementError("it fails");
        log.push_back(name);
        return {{{static_cast<double>(name.size())}}};
    }
    Process* next_process() override { return nullptr; }

    std::string name;
    std::vector<std::string>& log;
    std::optional<std::size_t> fails_at;
};

class TwoSides : public testing::Test {
protected:
    Alternation after_rounds(int rounds, TurnRules rules) {
        Alternation alternation(rules);
        alternation.add(quick, quick_samples, {"fwd"});
        alternation.add(slow, slow_samples, {"fwd"});
        for (int round = 0; round < rounds; ++round) alternation.time_round();
        return alternation;
    }

    std::vector<std::string> log;
    LoggedSide quick{"q", log};
    LoggedSide slow{"slow", log};
    Samples quick_samples;
    Samples slow_samples;
};

TEST_F(TwoSides, ByDefaultGetEquallyLongTurnsInANewOrder) {
    after_rounds(100, {});
    EXPECT_EQ(quick_samples.turns.at("fwd").repeats, 12);
    EXPECT_EQ(slow_samples.turns.at("fwd").repeats, 3);
    EXPECT_NE(std::ranges::adjacent_find(log), log.end());
}

TEST_F(TwoSides, CanKeepTheirRepeatsAndTheirOrder) {
    after_rounds(100, {.repeats = 7, .keeps_order = true});
    EXPECT_EQ(quick_samples.turns.at("fwd").repeats, 7);
    EXPECT_EQ(slow_samples.turns.at("fwd").repeats, 7);
    EXPECT_EQ(std::ranges::adjacent_find(log), log.end());
}

TEST_F(TwoSides, StayPairedWhenARoundFails) {
    Alternation alternation = after_rounds(2, {});
    quick.fails_at = slow.fails_at = 5;
    EXPECT_THROW(alternation.time_round(), MeasurementError);
    EXPECT_THAT(quick_samples.turns.at("fwd").ms, ElementsAre(1, 1));
    EXPECT_THAT(slow_samples.turns.at("fwd").ms, ElementsAre(4, 4));
}

TEST(Alternation, RotatesTheWorkersOfATrainingSideAndLetsOnlyOneRun) {
    // Its step takes as long as the seed that it is sent, and its batch is its number.
    const auto training = [](const std::string& number) {
        return scripted(R"(while hear; do [[ $request =~ shape_seed\":([0-9]+) ]]; )"
                        R"(say '{"turn":{"pace":{"step_ms":'${BASH_REMATCH[1]}',"batch":)" +
                        number + "}}}'; done");
    };
    std::array workers{Worker(training("0")), Worker(training("1")), Worker(training("2"))};
    for (Worker& worker : workers) worker.pause();
    TrainingSide base({workers.data()}, {});
    TrainingSide fresh({&workers[1], &workers[2]}, {});
    SoakTrial trial;
    Alternation alternation({.repeats = 5});
    alternation.add_steps(base, trial.base);
    alternation.add_steps(fresh, trial.changed);
    for (int round = 0; round < 4; ++round) {
        alternation.time_round();
        EXPECT_EQ(std::ranges::count(workers, 'T', [](Worker& one) { return state_of(one.process().id()); }),
                  2);
        EXPECT_EQ(trial.changed.back().pace.batch, 1 + round % 2);
        EXPECT_EQ(trial.changed.back().pace.step_ms, 5 * (round + 1));
        EXPECT_EQ(trial.base.back().pace.step_ms, 5 * (round + 1));
    }
}

TEST(Testbed, RefusesAWorkerThatLoadedAnotherLibrary) {
    const ScratchFolder folder;
    Progress quiet;
    WorkerProgram program = onednn_worker("system", quiet);
    program.library = folder.write("libdnnl.so.3", "");
    EXPECT_THAT(message_of<MeasurementError>([&] { Testbed({}, program); }),
                HasSubstr("but the worker loaded oneDNN"));
}

TEST(TimeLeft, WeighsCasesByTheirWorkAndLearnsThePace) {
    const Limits limits{.peak_gflops = {{"f32", 100}}, .bandwidths = {{"memory", {}, 20}}};
    const Case small = parse_case("ip:ic8oc8");
    const Case large = parse_case("ip:mb4096ic4096oc2048");
    TimeLeft left({&small, &large, &small}, limits, 60'000);
    EXPECT_GT(left.seconds_from(1), 10 * left.seconds_from(2));
    const double before = left.seconds_from(2);
    left.learn(1, 500);
    EXPECT_GT(left.seconds_from(2), 5 * before);
    EXPECT_EQ(left.seconds_from(3), 0);
}

}  // namespace
}  // namespace backlash::experiments
