#include <algorithm>

#include "tests/cli/program.hpp"

namespace backlash::cli {
namespace {

class Profiling : public Program {
protected:
    static constexpr const char* profile = "backlash profile --format json --record r.jsonl ";
    const std::string job = shell_word(PROFILED_JOB);

    nlohmann::json report_of(const std::string& line) const {
        const Outcome outcome = shell(line);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome.json();
    }

    /// For the tests of what the kernel has to allow.
    bool has_perf_events() const {
        return !contains(shell(std::string(profile) + "-- true >/dev/null; cat r.jsonl").out, "no_perf");
    }
};

/// With what the kernel allows, and with perf events refused.
class ProfilingNatively : public Profiling, public testing::WithParamInterface<bool> {
protected:
    nlohmann::json profile_of(const std::string& rest) const {
        const std::string prefix = GetParam() ? shell_word(REFUSING) + " perf " : "";
        nlohmann::json found = report_of(prefix + profile + rest)["profile"];
        EXPECT_TRUE(!GetParam() || found["sampler"] == "probe");
        return found;
    }

    std::string folded() const { return shell("backlash report r.jsonl --format folded").out; }
};

INSTANTIATE_TEST_SUITE_P(PerfRefused, ProfilingNatively, testing::Bool());

TEST_P(ProfilingNatively, NamesFunctionsLinesAndInlinedFramesWithoutFramePointers) {
    const nlohmann::json found = profile_of("--steps 150 -- " + job + " alone");
    EXPECT_GE(found["steps"], 150);
    EXPECT_EQ(found["step_source"], "mark");
    EXPECT_EQ(found["functions"][0]["function"], "dear_part");
    EXPECT_THAT(found["functions"][0]["file"], testing::EndsWith("/profiled_job.cpp"));
    EXPECT_GT(found["named_share"], 0.9);
    EXPECT_THAT(folded(),
                testing::ContainsRegex(";main;GOMP_parallel;.*take_step;dear_part;count_to [0-9]+\n"));
    EXPECT_THAT(found["missing"].dump(), HasSubstr("no Python ran"));
}

TEST_P(ProfilingNatively, SeesEveryThreadAndChild) {
    EXPECT_THAT(profile_of("--steps 100 -- " + job + " family")["functions"].dump(),
                AllOf(HasSubstr("in_a_thread"), HasSubstr("in_a_child"), HasSubstr("dear_part")));
}

TEST_P(ProfilingNatively, AThreadThatSpinsAtABarrierIsIdle) {
    const nlohmann::json found = profile_of("--steps 10 -- env OMP_WAIT_POLICY=active " + job + " barrier");
    EXPECT_GT(found["idle_share"], 0);
    EXPECT_EQ(found["functions"][0]["function"], "dear_part");
    EXPECT_THAT(folded(), HasSubstr("[idle in OpenMP] "));
}

TEST_P(ProfilingNatively, NamesOneDnnsKernelsAndSparesOneThatPointsTheStackIntoTheHeap) {
    // oneDNN's GEMM for AVX does, for rows as long as these.
    const std::string soak =
        "ONEDNN_MAX_CPU_ISA=AVX2 backlash soak --model mlp --data synthetic --threads 1 --duration 2s";
    profile_of("--duration 10m -- sh -c " + shell_word("! " + soak + " | grep 'the worker failed'"));
    EXPECT_THAT(folded(),
                testing::ContainsRegex("dnnl_primitive_execute;.*;(jit|brgemm)[a-z0-9_]+ [0-9]+\n"));
}

TEST_F(Profiling, ARecordOpensWithoutTheProgram) {
    const nlohmann::json report =
        report_of(fmt::format("cp {} job && {}--steps 50 -- ./job alone", job, profile));
    EXPECT_EQ(report_of("rm job && backlash report r.jsonl --format json"), report);
}

TEST_F(Profiling, AProgramWithoutSymbolsIsToldSo) {
    const nlohmann::json found =
        report_of(fmt::format("strip -o bare {} && {}--steps 50 -- ./bare alone", job, profile))["profile"];
    EXPECT_LT(found["named_share"], 0.5);
    EXPECT_THAT(found["missing"].dump(), HasSubstr("no symbols for bare"));
}

TEST_F(Profiling, StepsComeFromProgressLinesWhereThereIsNoMark) {
    const nlohmann::json found = report_of(
        profile +
        std::string(
            R"(--steps 30 -- bash -c 'for ((i = 1; ; ++i)); do echo "step $i loss 0.5"; sleep 0.02; done')"));
    EXPECT_EQ(found["profile"]["step_source"], "progress");
    EXPECT_GT(found["profile"]["step_ms"], 0);
}

TEST_F(Profiling, ARunningJobNeedsPerfEventsAndIsLeftRunning) {
    const std::string line = fmt::format(
        "true; {} alone stop & {{}} {}--pid $! --duration 1s; echo $? >status; kill -0 $! && touch stop; "
        "wait",
        job, profile);
    EXPECT_THAT(shell(fmt::format(fmt::runtime(line), shell_word(REFUSING) + " perf")).err,
                HasSubstr("--pid needs perf events"));
    EXPECT_EQ(contents("status"), "3\n");
    if (!has_perf_events()) GTEST_SKIP() << "the kernel refuses perf events";
    const Outcome attached = shell("rm stop; " + fmt::format(fmt::runtime(line), ""));
    EXPECT_EQ(attached.json()["profile"]["functions"][0]["function"], "dear_part");
    EXPECT_TRUE(std::filesystem::exists(folder.path() / "stop"));
}

TEST_F(Profiling, AJobThatFailsGivesStatus3WithItsLastWords) {
    const Outcome failed = shell(profile + std::string("-- sh -c 'echo Network is unreachable; exit 7'"));
    EXPECT_EQ(failed.status, 3);
    EXPECT_THAT(failed.json()["profile"]["error"], AllOf(HasSubstr("status 7"), HasSubstr("unreachable")));
    const Outcome absent = shell("backlash profile -- ./absent");
    EXPECT_EQ(absent.status, 2);
    EXPECT_THAT(absent.err, HasSubstr("cannot start ./absent"));
}

TEST_F(Profiling, FoldedStacksReplaceOnlyTheirOwnKind) {
    report_of(profile + ("--steps 5 -- " + job + " alone"));
    EXPECT_EQ(shell("for again in 1 2; do backlash report r.jsonl --output ours.folded || exit; done").status,
              0);
    folder.write("theirs.folded", "main;work 250000\n");
    EXPECT_EQ(shell("backlash report r.jsonl --output theirs.folded").status, 2);
}

constexpr const char* python_job = R"(import os, time
def größe(values):
    return sorted(values, key=lambda value: -value)
while True:
    größe(range(60000))
    time.sleep(float(os.environ.get("REST", 0)))
    os.access("backlash:step", 0)
)";

TEST_F(Profiling, ALineOfPythonIsAHotspotAboveItsNativeFrames) {
    folder.write("package/train.py", python_job);
    const nlohmann::json report =
        report_of(profile + std::string("--duration 2s -- /usr/bin/python3 -m package.train"));
    EXPECT_EQ(report["findings"][0]["kind"], "hotspot");
    const nlohmann::json& place = report["findings"][0]["where"][0];
    EXPECT_THAT(place["function"], testing::StartsWith("größe"));
    EXPECT_EQ(place["file"], (folder.path() / "package/train.py").string());
    EXPECT_EQ(place["line"], 3);
    EXPECT_THAT(report["profile"]["missing"].dump(), HasSubstr("did not import PyTorch"));
}

TEST_F(Profiling, ALineThatWaitsIsAHotspotToo) {
    folder.write("train.py", python_job);
    const nlohmann::json finding = report_of("REST=0.4 " + std::string(profile) +
                                             "--steps 4 -- /usr/bin/python3 train.py")["findings"][0];
    EXPECT_THAT(finding["summary"], HasSubstr("(train.py:6) waits"));
}

TEST_F(Profiling, APoolsIdleWorkersAreNoHotspot) {
    folder.write("job.py",
                 "import multiprocessing\nif __name__ == '__main__':\n"
                 "    pools = [multiprocessing.get_context(way).Pool(2) for way in ('fork', 'spawn')]\n"
                 "    while True: sum(range(100000))\n");
    const nlohmann::json findings =
        report_of(std::string(profile) + "--duration 3s -- /usr/bin/python3 job.py")["findings"];
    ASSERT_EQ(findings.size(), 1);
    EXPECT_EQ(findings[0]["where"][0]["line"], 4);
}

TEST_F(Profiling, TheUsersOwnSitecustomizeAndPathStillWork) {
    folder.write("site/sitecustomize.py", "import builtins\nbuiltins.greeting = 'hello'\n");
    const std::string python =
        R"(/usr/bin/python3 -c 'import sys, sitecustomize as s; print(greeting, s.__file__, sys.path)')";
    const std::string plain = shell("PYTHONPATH=site " + python).out;
    ASSERT_THAT(plain, testing::StartsWith("hello"));
    EXPECT_THAT(shell("PYTHONPATH=site " + std::string(profile) + "-- " + python).err, HasSubstr(plain));
}

}  // namespace
}  // namespace backlash::cli
