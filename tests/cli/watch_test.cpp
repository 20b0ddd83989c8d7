#include <algorithm>
#include <csignal>

#include "probes/process/float_mode.hpp"
#include "readers/input.hpp"
#include "records/samples/record.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/logs.hpp"

namespace backlash::cli {
namespace {

class Watching : public Program {
protected:
    static constexpr const char* watch = "backlash watch --output report.json --record r.jsonl ";
    const std::string job = shell_word(SMALL_JOB);

    nlohmann::json report() const { return nlohmann::json::parse(contents("report.json")); }

    bool has_sampled(std::ptrdiff_t times) const {
        const auto is_sample = [](const std::string& line) { return contains(line, ProcessSample::tag); };
        return eventually(
            [&] { return std::ranges::count_if(split(contents("r.jsonl"), '\n'), is_sample) >= times; });
    }

    /// The kind and the first cause of each finding, once the job has been seen that often.
    std::string findings_after(std::ptrdiff_t samples, const std::string& line) {
        const auto process = start(line);
        EXPECT_TRUE(has_sampled(samples));
        folder.write("stop", "");
        EXPECT_EQ(finish(*process).status, 0);
        return findings_in(report());
    }

    static std::string findings_in(const nlohmann::json& report) {
        std::string found;
        for (const auto& finding : report.at("findings")) {
            found += fmt::format("{} {};", finding["kind"].get<std::string>(),
                                 finding["causes"][0]["cause"].get<std::string>());
        }
        return found;
    }

    /// Leads a job through its steps, and gives the report on one real sample after each. Those are put a
    /// second apart, and lose what the machine's other work did to them.
    nlohmann::json report_on_steps(const std::string& command, double bytes_kept_in_a_step) {
        const auto samples = [&] {
            const Record record = readers::read_record(folder.path() / "r.jsonl");
            std::vector<ProcessSample> all;
            for (const ProcessSample* sample : record.all<ProcessSample>()) all.push_back(*sample);
            return all;
        };
        const auto process = start(watch + ("-- " + command));
        EXPECT_TRUE(has_sampled(1));
        std::string chosen;
        for (int step = 1; step <= 16 && !HasFailure(); ++step) {
            folder.write(fmt::format("step-{}", step), "");
            EXPECT_TRUE(
                eventually([&] { return contains(contents("stdout"), fmt::format("step {} done", step)); }));
            // The next sample may have begun before the step ended.
            const std::size_t wanted = samples().size() + 2;
            ProcessSample sample;
            EXPECT_TRUE(eventually([&] {
                const std::vector<ProcessSample> all = samples();
                sample = all.back();
                return all.size() >= wanted && sample.allocator.in_use_bytes > step * bytes_kept_in_a_step;
            }));
            sample.seconds = step;
            sample.waiting = 0;
            sample.system = {};
            chosen += to_line(sample);
        }
        folder.write("stop", "");
        EXPECT_EQ(finish(*process).status, 0);
        const Record record = readers::read_record(folder.path() / "r.jsonl");
        folder.write("even.jsonl", to_line(*record.first<Header>()) + to_line(*record.first<WatchPlan>()) +
                                       chosen + to_line(*record.first<JobEnding>()) +
                                       to_line(End{.seconds = 16}));
        return shell("backlash report even.jsonl --format json").json();
    }
};

TEST_F(Watching, TheJobKeepsItsInputOutputArgumentsAndStatus) {
    const Outcome outcome = shell(std::string("printf 'a\\0b' | ") + watch +
                                  R"(-- sh -c 'cat; echo "[$1][$2]" >&2; exit 7' sh '' --help)");
    EXPECT_EQ(outcome.status, 7);
    EXPECT_EQ(outcome.out, std::string("a\0b", 3));
    EXPECT_THAT(outcome.err, testing::StartsWith("[][--help]\n"));
    EXPECT_EQ(report()["job"]["status"], 7);
    EXPECT_EQ(shell("backlash watch -- sh -c 'kill -SEGV $$'").status, 128 + SIGSEGV);
}

TEST_F(Watching, AScriptWithoutAnInterpreterLineRunsAsInAShell) {
    folder.write("script", "exit 5\n");
    EXPECT_EQ(shell("chmod +x script; backlash watch -- ./script").status, 5);
}

TEST_F(Watching, OutputAndErrorThatGoToOnePlaceKeepTheirOrderAndTheReportComesLast) {
    EXPECT_THAT(shell("backlash watch -- sh -c 'echo 1; echo 2 >&2; echo 3' 2>&1").out,
                testing::StartsWith("1\n2\n3\nThe job"));
}

TEST_F(Watching, TheJobHasTheSignalsThatItWouldHaveHad) {
    // Without the signals from 29 on, among which are libc's own.
    const std::string show = R"(sed -nE 's/^Sig(Blk|Ign).*(.{7})$/\1 \2/p' /proc/self/status)";
    EXPECT_EQ(shell("trap '' HUP; backlash watch -- " + show).out, shell("trap '' HUP; " + show).out);
    EXPECT_EQ(shell("backlash watch -- yes | head -1; exit ${PIPESTATUS[0]}").status, 128 + SIGPIPE);
}

TEST_F(Watching, AJobThatHandlesTheProbesSignalGetsNoneOfIt) {
    folder.write("job.sh", "trap 'echo urgent' URG; for ((i = 0; i < 200000; ++i)); do :; done; echo done");
    EXPECT_EQ(shell(watch + std::string("-- bash job.sh")).out, "done\n");
}

TEST_F(Watching, ATerminalStaysATerminalOfItsSize) {
    folder.write("job", "test -t 0 && test -t 1 && test -t 2 && stty size <&2");
    EXPECT_EQ(shell("script -qec 'stty rows 31 cols 97; backlash watch --output o --record /dev/null -- sh "
                    "job' /dev/null")
                  .out,
              "31 97\r\n");
}

TEST_F(Watching, ASignalToBacklashGoesToTheJob) {
    const auto process = start(std::string("exec ") + watch +
                               "-- sh -c 'trap \"exit 9\" TERM; : >ready; while :; do sleep 0.01; done'");
    ASSERT_TRUE(eventually([&] { return std::filesystem::exists(folder.path() / "ready"); }));
    kill(process->id(), SIGTERM);
    EXPECT_EQ(finish(*process).status, 9);
    EXPECT_EQ(report()["complete"], true);
}

TEST_F(Watching, TheJobAndItsOutputOutliveBacklash) {
    const auto process =
        start(std::string("exec ") + watch +
              "-- sh -c 'until test -e stop; do sleep 0.01; done; seq 99999; /bin/echo alive'");
    ASSERT_TRUE(has_sampled(1));
    kill(process->id(), SIGKILL);
    finish(*process);
    folder.write("stop", "");
    EXPECT_TRUE(eventually([&] { return contents("stdout").ends_with("\n99999\nalive\n"); }));
    EXPECT_EQ(contents("stderr"), "");
    EXPECT_THAT(shell("backlash report r.jsonl").out, HasSubstr("cut short"));
}

TEST_F(Watching, AReportThatCannotBeWrittenDoesNotChangeTheStatus) {
    const Outcome outcome = shell("backlash watch --output /dev/full -- true");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("cannot write /dev/full"));
}

TEST_F(Watching, ReadsProgressAsExplainDoesAndFailsOnDriftOnlyIfAsked) {
    folder.write("log", lines_for(60, [](int i) {
                     return fmt::format("step {} took {:.2f} ms", i, (i > 30 ? 20 : 10) * jitter(i));
                 }));
    EXPECT_EQ(shell(std::string(watch) + "-- cat log").status, 0);
    EXPECT_EQ(report()["series"][0]["onset"], 31);
    EXPECT_EQ(shell(std::string(watch) + "--fail-on drift -- cat log").status, 1);
}

TEST_F(Watching, EvenProgressIsSteady) {
    folder.write("log", lines_for(60, [](int i) { return fmt::format("step {} took 10.0 ms", i); }));
    EXPECT_EQ(shell(std::string(watch) + "--fail-on drift -- cat log").status, 0);
    EXPECT_EQ(report()["series"][0]["shape"], "steady");
}

TEST_F(Watching, ShowsALeakInAChild) {
    const nlohmann::json leaking = report_on_steps("sh -c '\"$0\" keep stop; true' " + job, 4e6);
    ASSERT_EQ(findings_in(leaking), "memory leak;");
    EXPECT_NEAR(leaking.at("findings").at(0).at("bytes_per_second").get<double>(), 4e6, 1e6);
    const nlohmann::json in_use = leaking.at("job").at("signals").at("in_use_bytes");
    EXPECT_GT(in_use.at("late"), in_use.at("early"));
}

TEST_F(Watching, ShowsMoreBusyThreadsThanCpus) {
    EXPECT_THAT(findings_after(10, "taskset -c $(taskset -pc $$ | grep -o '[0-9]*$') " +
                                       (watch + ("-- " + job + " threads stop"))),
                HasSubstr("environment oversubscription;"));
}

TEST_F(Watching, SeesDenormalsWithoutBlamingThem) {
    if (!probes::has_denormal_flag) GTEST_SKIP() << "this processor has no flag for them";
    EXPECT_THAT(findings_after(10, watch + ("-- " + job + " denormals stop")), Not(HasSubstr("denormals")));
    EXPECT_GT(report()["job"]["threads"][0]["met_denormals"], 0.5);
    EXPECT_THAT(shell("backlash report r.jsonl").out, HasSubstr("--flush-denormals"));
}

TEST_F(Watching, CanFlushDenormalsOnEveryThread) {
    EXPECT_EQ(shell("backlash watch -- " + job + " once").out, "kept\n");
    EXPECT_EQ(shell("backlash watch --flush-denormals -- " + job + " once").out, "flushed\n");
}

TEST_F(Watching, AHealthyJobHasNoFaultOfItsOwn) {
    const nlohmann::json healthy = report_on_steps(job + " free stop", 0);
    EXPECT_EQ(findings_in(healthy), "");
    // It was looked at, and the findings are not just missing for want of samples.
    EXPECT_EQ(healthy.at("job").at("memory"), "flat");
    const nlohmann::json thread = healthy.at("job").at("threads").at(0);
    EXPECT_EQ(thread.at("flushes_denormals"), false);
    EXPECT_EQ(thread.value("met_denormals", -1.0), probes::has_denormal_flag ? 0 : -1);
}

TEST_F(Watching, ShowsTwoOpenMPRuntimes) {
    EXPECT_THAT(findings_after(3, "cp " + shell_word(UNOPTIMISED_LIBRARY) + " libiomp5.so; " + watch +
                                      "-- env LD_PRELOAD=libgomp.so.1:./libiomp5.so " + job + " steady stop"),
                HasSubstr("environment oversubscription;"));
    EXPECT_EQ(report()["job"]["openmp"].size(), 2);
}

TEST_F(Watching, ARunningJobIsWatchedByItsIdAndItsLog) {
    findings_after(5, "{ " + job + " steady stop >log & " + watch + "--pid $!; }");
    EXPECT_EQ(report()["job"]["threads"][0]["name"], "small_job");
    EXPECT_EQ(report()["job"]["has_probe"], false);
    EXPECT_EQ(report()["series"][0]["name"], "took");
}

TEST_F(Watching, TracesOneDnnWithoutShowingItsLines) {
    const Outcome outcome = shell(std::string(watch) +
                                  "--onednn-trace -- backlash-bench ip:mb2ic8oc8 --benchmark_min_time=0.001");
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("bwd_weights"), Not(HasSubstr("onednn_verbose"))));
    EXPECT_EQ(report()["cases"][0]["passes"].size(), 3);
    EXPECT_GT(report()["trace"]["wall_share"], 0);
}

TEST_F(Watching, ItsRecordAndThatOfExplainCanBeReplayedAndTurnedIntoASuite) {
    folder.write("log", lines_for(3, [](int) {
                     return "onednn_verbose,exec,cpu,inner_product,made_up,forward_training,,,,mb2ic8oc8,1\n"
                            "onednn_verbose,exec,cpu,inner_product,made_up,backward_data,,,,mb2ic8oc8,90";
                 }));
    shell(std::string(watch) + "--onednn-trace -- cat log; backlash explain log --record e.jsonl");
    for (const std::string record : {"r.jsonl", "e.jsonl"}) {
        EXPECT_THAT(shell("backlash explain " + record +
                          " --emit-suite s >/dev/null && backlash run --suite s --list")
                        .out,
                    HasSubstr("ip:mb2ic8oc8"));
    }
    // The replay's own record can be replayed too.
    for (const std::string files :
         {"e.jsonl", "r.jsonl --record once.jsonl", "once.jsonl --record twice.jsonl"}) {
        const nlohmann::json replay = shell("backlash explain " + files + " --replay --format json").json();
        ASSERT_EQ(replay.at("replayed").size(), 1);
        EXPECT_EQ(replay["replayed"][0]["id"], "ip:mb2ic8oc8");
        EXPECT_THAT(replay["findings"].dump(), HasSubstr("made_up (here"));
    }
    EXPECT_EQ(shell("backlash report twice.jsonl --format json").json().at("job"), report().at("job"));
}

TEST_F(Watching, ARecordWithoutATraceSaysWhatAReplayNeeds) {
    shell(std::string(watch) + "-- true");
    for (const std::string flag : {"--replay", "--emit-suite"}) {
        const Outcome outcome = shell("backlash explain r.jsonl " + flag);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr("--onednn-trace"));
    }
}

TEST_F(Watching, BadUsageStartsNothingAndLeavesNoRecord) {
    for (const char* arguments :
         {"", "-- no-such-program", "--pid 2147483647", "--pid 1 --flush-denormals", "--pid 1 --prove",
          "--prove --no-probe -- touch ran", "--pattern '(' -- touch ran"}) {
        EXPECT_EQ(shell(std::string(watch) + arguments).status, 2) << arguments;
    }
    EXPECT_FALSE(std::filesystem::exists(folder.path() / "ran"));
    EXPECT_FALSE(std::filesystem::exists(folder.path() / "r.jsonl"));
}

TEST_F(Watching, SaysWhenTheJobsOutputIsLost) {
    EXPECT_THAT(shell("backlash watch -- echo text >/dev/full").err, HasSubstr("being lost: No space left"));
}

}  // namespace
}  // namespace backlash::cli
