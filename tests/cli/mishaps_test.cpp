#include <csignal>

#include "tests/cli/program.hpp"

namespace backlash::cli {
namespace {

/// A run of a short case, then one that takes hours, then a short one.
class LongRun : public Program {
protected:
    static constexpr const char* endless = "conv:mb64ic256ih56oc256kh7,fwd.impl=ref:any";

    void start_run(const std::string& options = "") {
        launcher = start(std::string("exec backlash run eltwise:8x8 ") + endless +
                         " eltwise:4x4 --no-remedies --record r.jsonl --format json " + options);
    }

    /// The worker of the endless case, once it exists.
    pid_t await_worker() const {
        pid_t worker = 0;
        const std::string id = std::to_string(launcher->id());
        EXPECT_TRUE(eventually([&] {
            if (!contains(contents("r.jsonl"), R"("type":"measurement")")) return false;
            worker = static_cast<pid_t>(
                to_integer(trimmed(try_read("/proc/" + id + "/task/" + id + "/children").value_or("")))
                    .value_or(0));
            return worker > 0 &&
                   contains(try_read("/proc/" + std::to_string(worker) + "/cmdline").value_or(""),
                            "backlash-worker");
        }));
        if (worker <= 0) throw std::runtime_error("no worker appeared");
        return worker;
    }

    static bool has_ended(pid_t process) {
        return contains(try_read("/proc/" + std::to_string(process) + "/stat").value_or(") Z"), ") Z");
    }

    std::unique_ptr<experiments::Process> launcher;
};

TEST_F(LongRun, ACrashCostsThatCaseOnly) {
    start_run();
    kill(await_worker(), SIGSEGV);
    const Outcome run = finish(*launcher);
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.json()["cases"][1].value("error", ""), HasSubstr("signal 11"));
    EXPECT_EQ(run.json()["cases"][0]["passes"].size(), 2);
    EXPECT_EQ(run.json()["cases"][2]["passes"].size(), 2);
}

TEST_F(LongRun, AHangCostsThatCaseOnly) {
    start_run("--timeout 5s");
    const auto report = finish(*launcher).json();
    EXPECT_THAT(report["cases"][1].value("error", ""), HasSubstr("no answer"));
    EXPECT_EQ(report["cases"][2]["passes"].size(), 2);
}

TEST_F(LongRun, CtrlCReportsWhatIsDoneAndLeavesARecordThatOpens) {
    start_run();
    const pid_t worker = await_worker();
    kill(launcher->id(), SIGINT);
    const Outcome run = finish(*launcher);
    EXPECT_EQ(run.status, 130);
    EXPECT_TRUE(has_ended(worker));
    EXPECT_EQ(run.json()["complete"], false);
    EXPECT_EQ(run.json()["cases"][0]["passes"].size(), 2);
    EXPECT_EQ(run.json()["cases"][2]["skipped"], "the run ended before it");
    EXPECT_EQ(shell("backlash report r.jsonl --format json").out, run.out);
}

TEST_F(LongRun, AStoppedWorkerDiesWithAKilledLauncher) {
    start_run();
    const pid_t worker = await_worker();
    kill(worker, SIGSTOP);
    kill(launcher->id(), SIGKILL);
    EXPECT_TRUE(eventually([&] { return has_ended(worker); }));
    EXPECT_EQ(shell("backlash report r.jsonl --format json").json()["cases"][0]["passes"].size(), 2);
}

TEST_F(Program, AFullDiskLosesNeitherTheReportNorTheRecord) {
    const Outcome no_report =
        shell("backlash run eltwise:8x8 --budget 1ms --record r.jsonl --output /dev/full");
    EXPECT_EQ(no_report.status, 3);
    EXPECT_THAT(no_report.err, AllOf(HasSubstr("No space left"), HasSubstr("backlash report r.jsonl")));

    const Outcome no_record = shell(
        "set -o pipefail; (ulimit -f 1; backlash run eltwise:8x8 --budget 1ms --record cut.jsonl) | cat");
    EXPECT_EQ(no_record.status, 3);
    EXPECT_THAT(no_record.out, HasSubstr("Steady state"));
    EXPECT_THAT(no_record.err, HasSubstr("the record cut.jsonl is incomplete"));
    EXPECT_THAT(shell("backlash report cut.jsonl").out, HasSubstr("cut short"));
}

}  // namespace
}  // namespace backlash::cli
