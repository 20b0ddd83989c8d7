#include <csignal>

#include "tests/cli/program.hpp"

namespace backlash::cli {
namespace {

/// Where a test needs a verdict, its slower side sleeps, which no load on the machine can shorten.
class Commands : public Program {
protected:
    void SetUp() override {
        if (shell("backlash compare --record /dev/null --budget 1ms --timeout 1m -- true").status == 2) {
            GTEST_SKIP() << "the kernel refuses private files";
        }
    }

    static constexpr const char* compare = "backlash compare --format json --record r.jsonl ";
    /// One pair, and no verdict.
    static constexpr const char* glance =
        "backlash compare --format json --record r.jsonl --budget 1ms --timeout 1m ";

    static std::string marking(const std::string& body) {
        return "import os, time\n" + body + "while True:\n    step()\n    os.access('backlash:step', 0)\n";
    }

    void commit() const {
        ASSERT_EQ(shell("cd repo && git init -q . && git add -A && git -c user.name=test -c "
                        "user.email=test@example.org "
                        "commit --allow-empty -qm change")
                      .status,
                  0);
    }
};

TEST_F(Commands, ASleepCountsInFullAndNoFileIsTouched) {
    folder.write("best.pt", "weeks of training");
    const Outcome outcome =
        shell(std::string(compare) + "--commands 'sleep 0.02; : >best.pt' 'sleep 0.1 & : >new; wait'");
    EXPECT_EQ(outcome.status, 1) << outcome.err;
    const nlohmann::json change = outcome.json()["changes"][0];
    EXPECT_EQ(change["pass"], "time");
    EXPECT_GE(change["base_ms"], 15);
    EXPECT_GE(change["new_ms"], 90);
    EXPECT_EQ(contents("best.pt"), "weeks of training");
    EXPECT_FALSE(std::filesystem::exists(folder.path() / "new"));
    EXPECT_THAT(outcome.json()["findings"][0]["reproduce"]["backlash"],
                HasSubstr("--commands 'sleep 0.02; : >best.pt'"));
    EXPECT_EQ(shell("backlash report r.jsonl --format json").out, outcome.out);
}

TEST_F(Commands, AnEndlessJobIsJudgedByItsStepsAndTheFunctionIsNamed) {
    folder.write(
        "train.py",
        marking("def load(): time.sleep(float(os.environ.get('REST', 0.002)))\ndef step(): load()\n"));
    const Outcome outcome = shell(std::string(compare) + "--new-env REST=0.02 -- /usr/bin/python3 train.py");
    ASSERT_EQ(outcome.status, 1) << outcome.err;
    const nlohmann::json report = outcome.json();
    EXPECT_EQ(report["changes"][0]["pacing"], "steps");
    EXPECT_EQ(report["changes"][1]["pass"], "startup");
    EXPECT_GT(report["memory_changes"][0]["new"]["peak_bytes"], 0);
    EXPECT_EQ(report["findings"][0]["where"][0]["function"], "load");
    EXPECT_EQ(report["findings"][0]["where"][0]["line"], 2);
    EXPECT_THAT(shell("backlash report r.jsonl --format html").out, HasSubstr("flame grown"));
}

TEST_F(Commands, AHealthyJobIsSoakedBesideOneThatLeaksInMalloc) {
    folder.write("train.py", marking("kept = []\ndef step():\n    time.sleep(0.002)\n"
                                     "    if 'LEAK' in os.environ: kept.append(bytes(4000))\n"));
    const nlohmann::json memory =
        shell(std::string(glance) + "--duration 5s --new-env LEAK=1 -- /usr/bin/python3 train.py")
            .json()["memory_changes"][0];
    EXPECT_EQ(memory["verdict"], "more");
    EXPECT_NEAR(memory["new"]["bytes_per_step"], 4050, 1000);
}

TEST_F(Commands, ALoopThatWatchesTheClockGetsWholeRuns) {
    folder.write("spin.py",
                 "import time\nend = time.monotonic() + 0.3\nwhile time.monotonic() < end: pass\n");
    const nlohmann::json change =
        shell(std::string(glance) + "-- /usr/bin/python3 spin.py").json()["changes"][0];
    EXPECT_EQ(change["pacing"], "whole_runs");
    EXPECT_GE(change["base_ms"], 300);
}

TEST_F(Commands, ProgressLinesGiveTheStepsOfAJobWithoutMarks) {
    folder.write("train.py",
                 "import itertools, time\nfor i in itertools.count(1):\n    time.sleep(0.02)\n    "
                 "print('step', i, 'loss 0.5')\n");
    const nlohmann::json change =
        shell(std::string(glance) + "-- /usr/bin/python3 train.py").json()["changes"][0];
    EXPECT_EQ(change["pacing"], "progress");
    EXPECT_GE(change["base_ms"], 19);
}

TEST_F(Commands, OneAtATimeTheyCanShareALockAndEachIsPrepared) {
    folder.write("train.py",
                 marking("import fcntl\nos.remove('ready')\nlock = open('lock', 'w')\n"
                         "fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)\ndef step(): sum(range(9999))\n"));
    const Outcome outcome =
        shell(std::string(glance) +
              "--in-place --one-at-a-time --prepare 'touch ready' -- /usr/bin/python3 train.py");
    EXPECT_EQ(outcome.json()["changes"][0]["pass"], "step") << outcome.err;
    EXPECT_TRUE(std::filesystem::exists(folder.path() / "lock"));
}

TEST_F(Commands, OneThatFailsHangsOrLacksStepsGivesStatus3WithItsOutput) {
    folder.write("train.py", marking("def step(): pass\n"));
    const std::vector<std::pair<std::string, std::string>> failures{
        {"--commands true 'echo no such data; exit 7'",
         "on the new side, the command exited with status 7\n    no such data"},
        {"--timeout 300ms -- sh -c 'echo waiting; sleep 600'", "raise --timeout\n    waiting"},
        {"--commands true '/usr/bin/python3 train.py'", "the other side's"},
        {"--prepare 'echo not ready; false' -- true", "not ready"},
        {"-- ./absent", "cannot start ./absent"}};
    for (const auto& [rest, message] : failures) {
        const Outcome outcome = shell(compare + rest);
        EXPECT_EQ(outcome.status, 3) << rest;
        EXPECT_THAT(outcome.err, HasSubstr(message));
    }
}

TEST_F(Commands, WhereTheKernelRefusesNothingIsStarted) {
    const Outcome outcome = shell(shell_word(REFUSING) + " namespaces " + compare + "-- touch started");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("--in-place"));
    EXPECT_FALSE(std::filesystem::exists(folder.path() / "started"));
}

TEST_F(Commands, KillingUsLeavesNoJobAndNoChildOfABuild) {
    folder.write("repo/file", "");
    commit();
    const std::string child =
        "setsid sleep 600 & echo $! >>" + shell_word((folder.path() / "children").string());
    for (const std::string& rest :
         {"--in-place -- sh -c " + shell_word(child + "; exec " + shell_word(PROFILED_JOB) + " alone"),
          "HEAD HEAD --repo repo --build " + shell_word(child + "; wait") + " -- true"}) {
        folder.write("children", "");
        const auto ours = start("exec " + (compare + rest));
        ASSERT_TRUE(eventually([&] { return contains(contents("children"), "\n"); }));
        kill(ours->id(), SIGKILL);
        const auto has_gone = [](const std::string& id) { return kill(std::stoi(id), 0) != 0; };
        EXPECT_TRUE(eventually([&] { return std::ranges::all_of(words(contents("children")), has_gone); }));
    }
}

TEST_F(Commands, ARevisionAppearsAtTheRepositorysPathBesideItsData) {
    folder.write("repo/.gitignore", "data/\nout/\n");
    folder.write("repo/data/set", "data");
    folder.write("repo/version", "old");
    folder.write("repo/gone/file", "gone");
    commit();
    shell(
        "cd repo && git tag old && git rm -rq gone && printf new >version && mkdir added && echo "
        ">added/file");
    commit();
    folder.write("repo/version", "draft");
    const std::string state = "find repo -type f -exec cksum {} + | sort";
    const std::string before = shell(state).out;
    const auto seen_with = [&](const std::string& sides) {
        const std::string look = "cd " + shell_word((folder.path() / "repo").string()) +
                                 "; echo $(cat version data/set out/*) *; test -z $FAILS";
        return shell(glance + sides + " --repo repo --new-env FAILS=1 -- sh -c " + shell_word(look)).err;
    };
    EXPECT_THAT(seen_with(". old"), HasSubstr(" olddata data gone version\n"));
    EXPECT_THAT(seen_with("old ."), HasSubstr(" draftdata added data version\n"));
    EXPECT_THAT(seen_with(". old --build 'mkdir out; cp version out'"),
                HasSubstr(" olddataold data gone out version\n"));
    EXPECT_THAT(seen_with("old . --in-place"), HasSubstr("leave out --in-place"));
    EXPECT_EQ(shell(state).out, before);
}

TEST_F(Commands, AStaleProgramIsNotTakenForBothRevisions) {
    folder.write("repo/.gitignore", "program\n");
    folder.write("repo/main.c", "old");
    commit();
    folder.write("repo/main.c", "new");
    for (const char* line : {"cp /bin/true program && backlash compare HEAD . -- ./program",
                             "backlash compare HEAD . -- env A=1 ./program",
                             "mkdir build && : >build/libfast.so && backlash compare HEAD . -- true"}) {
        const Outcome outcome = shell(std::string("cd repo && ") + line);
        EXPECT_EQ(outcome.status, 2) << line;
        EXPECT_THAT(outcome.err, AllOf(HasSubstr("main.c differs"), HasSubstr("--build")));
    }
    EXPECT_THAT(shell("cd repo && backlash compare HEAD . --build 'false && pip install -e .' -- true").err,
                HasSubstr("into your own Python"));
}

TEST_F(Commands, ASideMaySetItsOwnPathAndPreload) {
    folder.write("src/work.py", "import time\ndef rest(): time.sleep(0.002)\n");
    folder.write("train.py", marking("from work import rest as step\n"));
    const Outcome outcome = shell(std::string(glance) +
                                  "--commands 'PYTHONPATH=src /usr/bin/python3 train.py' "
                                  "'env LD_PRELOAD=libm.so.6 PYTHONPATH=src /usr/bin/python3 train.py'");
    EXPECT_EQ(outcome.json()["changes"][0]["pacing"], "steps") << outcome.err;
    EXPECT_THAT(contents("r.jsonl"), HasSubstr("work.py"));
}

TEST_F(Commands, APreparationThatHangsIsEnded) {
    const Outcome outcome = shell(std::string(compare) + "--timeout 200ms --prepare 'sleep 600' -- true");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr("--prepare did not end in time"));
}

TEST_F(Commands, BisectAndBackfillTakeTheProjectsCommandAndNeedNoBuild) {
    folder.write("repo/backlash.toml", "command = 'sleep $(cat rest)'\nthreshold = '30%'\n");
    for (const char* rest : {"0.02", "0.02", "0.1", "0.1"}) {
        folder.write("repo/rest", rest);
        commit();
    }
    const Outcome found = shell("cd repo && backlash bisect HEAD~3 HEAD --format json");
    EXPECT_EQ(found.json()["culprit"], trimmed(shell("git -C repo rev-parse HEAD~1").out)) << found.err;
    const Outcome stored =
        shell("cd repo && backlash history backfill HEAD~2..HEAD --budget 1ms --timeout 1m --format json");
    EXPECT_EQ(stored.json()["history"]["series"][0]["case"], "sleep $(cat rest)") << stored.err;
}

}  // namespace

}  // namespace backlash::cli
