// What `watch` does from within a job. These wait for lines of the record, and judge no time.

#include <csignal>

#include "cli/interim.hpp"
#include "probes/process/process_files.hpp"
#include "readers/input.hpp"
#include "tests/analyzers/made_up_watch.hpp"
#include "tests/cli/program.hpp"

namespace backlash::cli {
namespace {

class WatchingInside : public Program {
protected:
    template <class Line>
    bool records(std::size_t count) const {
        return eventually([&] {
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
            return contains(contents("r.jsonl"), "\n") && record().template all<Line>().size() >= count;
        });
    }

    Record record() const { return readers::read_record(folder.path() / "r.jsonl"); }

    nlohmann::json report() const { return shell("backlash report r.jsonl --format json").json(); }
};

TEST_F(WatchingInside, NamesTheLineThatKeepsPythonObjectsThoughItIsKilled) {
    folder.write("job.py", R"(import os, time
kept, step = [], 0
while not os.path.exists("stop"):
    passing = [(str(number), [number]) for number in range(2000)]
    kept.append([{"step": step} for _ in range(200)])
    step += 1
    print("step", step, flush=True)
    os.access("backlash:step", 0)
    time.sleep(0.01)
)");
    const auto process = start("exec backlash watch --record r.jsonl -- /usr/bin/python3 job.py");
    ASSERT_TRUE(records<BlockCensus>(9));
    kill(process->id(), SIGKILL);
    finish(*process);
    const pid_t job = record().first<WatchPlan>()->pid;
    folder.write("stop", "");
    EXPECT_TRUE(eventually([&] { return probes::command_of(job).empty(); }));

    const nlohmann::json whole = report();
    EXPECT_EQ(whole["series"].size(), 2) << "what it printed, and what was counted";
    const Report found = analyzers::analyse(record());
    const auto leak = std::ranges::find(found.findings, FindingKind::memory, &Finding::kind);
    ASSERT_NE(leak, found.findings.end()) << whole["summary"];
    EXPECT_EQ(leak->where.at(0).line, 5);
    EXPECT_EQ(find_in<seen::KeptAs>(leak->causes.at(0).evidence)->contents, Contents::objects);
}

TEST_F(WatchingInside, AFindingIsToldOnceWhenTwoLooksHaveItAndThePageFollowsEachLook) {
    const Output output(Arguments({"--output", folder.path() / "job.html"}, output_options()));
    InterimReports interim(output);
    const auto look_at = [&](double slowdown) {
        testing::internal::CaptureStderr();
        interim(analyzers::made_up_watch(slowdown, [](ProcessSample&) {}));
        return testing::internal::GetCapturedStderr();
    };
    EXPECT_EQ(look_at(2), "");
    EXPECT_THAT(contents("job.html"), HasSubstr("<h1>Drift"));
    EXPECT_EQ(look_at(1), "");
    EXPECT_THAT(contents("job.html"), HasSubstr("<h1>No drift"));
    EXPECT_EQ(look_at(2), "");
    EXPECT_THAT(look_at(2), testing::StartsWith("backlash: time became 2.0x slower"));
    EXPECT_EQ(look_at(2), "");
}

TEST_F(WatchingInside, ProvingPutsEveryThreadBackWhereItWas) {
    const std::vector<int> cpus = probes::cpus_allowed_to(getpid());
    if (cpus.size() < 2) GTEST_SKIP() << "there is no other CPU";
    const auto process =
        start(fmt::format("backlash watch --prove --record r.jsonl -- taskset -c {} {} threads stop",
                          cpus.front(), shell_word(SMALL_JOB)));
    ASSERT_TRUE(records<LiveTrial>(1));
    const Record so_far = record();
    const pid_t job = so_far.first<WatchPlan>()->pid;
    const auto is_back = [&](pid_t thread) {
        return probes::cpus_allowed_to(thread) == std::vector{cpus.front()};
    };
    const auto all_stay_back = [&] {
        // For longer than the turns of a trial that is still going on.
        for (const Stopwatch watch; watch.ms() < 500;) {
            if (!std::ranges::all_of(probes::threads_of(job), is_back)) return false;
        }
        return true;
    };
    EXPECT_TRUE(eventually(all_stay_back));
    folder.write("stop", "");
    EXPECT_EQ(finish(*process).status, 0);
    EXPECT_EQ(so_far.first<LiveTrial>()->trial.what, Intervention::unpin);
    EXPECT_THAT(so_far.first<LiveTrial>()->trial.changed, Not(testing::IsEmpty()));
}

}  // namespace
}  // namespace backlash::cli
