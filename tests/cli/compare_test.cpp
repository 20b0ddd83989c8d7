#include "tests/cli/made_up_workers.hpp"
#include "tests/support/logs.hpp"

namespace backlash::cli {
namespace {

using Compare = MadeUpWorkers;

TEST_F(Compare, ARegressionGivesStatus1AndTheSameReportFromItsRecord) {
    write_worker("old", "200");
    write_worker("new", "${SLOW:-200}");
    const Outcome slower =
        shell("backlash compare old new --new-env SLOW=210 --format json --record r.jsonl");
    EXPECT_EQ(slower.status, 1) << slower.err;
    EXPECT_THAT(verdicts_in(slower), ElementsAre("same", "slower"));
    EXPECT_NEAR(slower.json()["changes"][1]["ratio"].get<double>(), 1.05, 1e-9);
    EXPECT_EQ(slower.json()["findings"][0]["kind"], "regression");
    EXPECT_EQ(shell("backlash report r.jsonl --format json").out, slower.out);
    EXPECT_THAT(shell("backlash report r.jsonl --format markdown").out,
                HasSubstr("| `layer` | fwd | 100 ms | 100 ms | 0.0% \\[0.0%, 0.0%\\] | same |"));

    EXPECT_EQ(shell("backlash compare old new --new-env SLOW=210 --threshold 10%").status, 0);
    const Outcome faster = shell("backlash compare old new --new-env SLOW=100");
    EXPECT_EQ(faster.status, 0);
    EXPECT_THAT(faster.out, HasSubstr("backward is 2.0x faster"));
    EXPECT_EQ(shell("backlash compare old new --budget 1ms --fail-on unresolved").status, 3);
}

TEST_F(Compare, RepeatedBenchdnnRunsAreAlsoJudgedByTheirCreation) {
    for (const auto& [file, creation] : {std::pair("old.txt", "1"), std::pair("new.txt", "3")}) {
        std::string text;
        for (const char* digits : {".01", ".02", ".03", ".02"}) {
            text += fmt::format("Template entries: %prb%,%-time%,%-ctime%\n--matmul 4x5:5x6,9{0},{1}{0}\n",
                                digits, creation);
        }
        folder.write(file, text);
    }
    const Outcome outcome = shell("backlash compare old.txt new.txt --format json");
    EXPECT_EQ(outcome.status, 1) << outcome.err;
    EXPECT_THAT(verdicts_in(outcome), ElementsAre("same", "slower"));
    EXPECT_EQ(outcome.json()["changes"][1]["pass"], "create_fwd");
}

TEST_F(Compare, APastedCommandIsACaseQuotedOrNotAndOnStandardInput) {
    for (const char* line : {"backlash run --format json --list benchdnn --ip --dir=FWD_I ic4oc5",
                             "backlash run --ip --mode=P --dir=FWD_I ic4oc5 --format json --list",
                             "backlash run '--ip --dir=FWD_I ic4oc5' --format json --list",
                             "echo ./benchdnn --ip --dir=FWD_I ic4oc5 | backlash run --format json --list",
                             "echo --ip --dir=FWD_I ic4oc5 | backlash run - --format json --list"}) {
        const Outcome outcome = shell(line);
        EXPECT_EQ(outcome.json()["cases"][0]["id"], "ip:ic4oc5,dir=FWD_I") << line << outcome.err;
    }
}

TEST_F(Compare, FasterButWrongIsAFailure) {
    write_worker("old", "200");
    write_worker("new", "100", "layer", 2);
    const Outcome outcome = shell("backlash compare old new --format json");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(verdicts_in(outcome), IsEmpty());
    EXPECT_THAT(outcome.json()["cases"][0].value("error", ""), HasSubstr("different numbers"));
}

TEST_F(Compare, ASideThatIsMissingCrashesOrSharesNothingNeverGives0Or1) {
    write_worker("old", "200");
    write_worker("other", "200", "another");
    write_worker("crashing", "$(kill -SEGV $$)");
    folder.write("notes.txt", "mine");
    const auto expect = [&](const std::string& sides, int status, const char* cause) {
        const Outcome outcome = shell("backlash compare " + sides);
        EXPECT_EQ(outcome.status, status) << sides;
        EXPECT_THAT(outcome.err, HasSubstr(cause)) << sides;
    };
    expect("old", 2, "two sides");
    expect("old nowhere", 2, "'nowhere' is not");
    expect("old other", 2, "share no case");
    expect("old old nothing", 2, "neither side has the case");
    expect("old notes.txt", 2, "must be of one kind");
    expect("notes.txt notes.txt", 2, "notes.txt has no timing in it");
    EXPECT_THAT(shell("backlash compare notes.txt notes.txt").err, Not(HasSubstr("chmod")));
    shell("cp old plain && chmod -x plain");
    expect("plain plain", 2, "run chmod +x on it");
    expect("old plain", 2, "run chmod +x on it");
    expect("old old --threshold 2", 2, "with its sign");
    expect("old old --new-env SLOW", 2, "NAME=VALUE");
    expect("old crashing", 3, "on the new side, the worker was killed by signal 11");
}

TEST_F(Compare, BuildsRevisionsAndLeavesADirtyWorkTreeUntouched) {
    write_worker("repo/source", "200");
    commit_all();
    write_worker("repo/source", "300");
    commit_all();
    write_worker("repo/source", "100");
    folder.write("repo/untracked", "needed");
    const std::string state = "find repo -type f -exec cksum {} + | sort";
    const std::string before = shell(state).out;

    const std::string options = " --repo repo --build 'cp source worker' --artifact worker --format json";
    const Outcome commits = shell("backlash compare HEAD~1 HEAD" + options);
    EXPECT_EQ(commits.status, 1) << commits.err;
    EXPECT_THAT(verdicts_in(commits), ElementsAre("same", "slower"));
    const Outcome dirty = shell("backlash compare HEAD ." + options);
    EXPECT_THAT(verdicts_in(dirty), ElementsAre("same", "faster"));
    EXPECT_THAT(dirty.err, HasSubstr("Building the work tree"));

    const Outcome broken = shell(
        "backlash compare . HEAD --repo repo --build 'cat untracked && cp source worker' --artifact worker");
    EXPECT_EQ(broken.status, 3);
    EXPECT_THAT(broken.err,
                AllOf(HasSubstr("the build of HEAD failed"), HasSubstr("untracked: No such file")));
    EXPECT_EQ(shell("backlash compare 'v9; touch x' HEAD" + options).status, 2);
    EXPECT_THAT(shell("backlash compare HEAD HEAD --repo repo --build true --artifact ../x").err,
                HasSubstr("inside the checkout"));
    EXPECT_EQ(shell(state).out, before);
}

TEST_F(Compare, TheRealLibraryUnderTwoSettingsGivesAGridAndWarnsOfTheDifference) {
    folder.write("grid.suite",
                 "rnn:t2sic8,alg=lstm rnn:t2sic16,alg=lstm rnn:t2sic8,alg=gru rnn:t2sic16,alg=gru");
    const Outcome outcome = shell(
        "backlash compare system system --suite grid.suite --budget 1ms --format markdown "
        "--base-env OMP_NUM_THREADS=1 --new-env OMP_NUM_THREADS=2");
    EXPECT_EQ(outcome.status, 3) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out,
                AllOf(testing::StartsWith("8 passes are unresolved;"), HasSubstr("| alg | sic | fwd | bwd |"),
                      HasSubstr("| gru | 16 | "), HasSubstr("threads: 1 against 2"),
                      testing::ContainsRegex("should settle|machine was contended")));
}

TEST_F(Compare, TheExampleWorkerAndAGoogleBenchmarkProgramAreSides) {
    const std::string example = shell_word(EXAMPLE_WORKER);
    const Outcome own = shell("backlash compare " + example + " " + example +
                              " 'transpose 256' --new-env TILE=8 --budget 1ms --format json");
    EXPECT_EQ(own.status, 3) << own.out << own.err;
    EXPECT_EQ(own.json()["cases"][0]["passes"]["bwd"]["impl"], "tiled");

    const Outcome gbench = shell(
        R"sh(backlash compare "$(which backlash-bench)" "$(which backlash-bench)" --filter lstm --budget 1ms --format json)sh");
    EXPECT_EQ(gbench.status, 3) << gbench.err;
    EXPECT_THAT(verdicts_in(gbench), ElementsAre("unresolved", "unresolved"));
    EXPECT_EQ(gbench.json()["comparison"]["base"]["kind"], "gbench");
}

TEST_F(Compare, AScriptIsOfTheKindOfTheProgramThatItStarts) {
    write_worker("worker", "200");
    const auto kind_around = [&](const std::string& program, const std::string& options) {
        folder.write("script", "#!/bin/sh\nexec " + program + " \"$@\"\n");
        const Outcome outcome =
            shell("chmod +x script && backlash compare script script --budget 1ms --format json" + options);
        EXPECT_EQ(outcome.status, 3) << outcome.err;
        return outcome.json()["comparison"]["base"]["kind"];
    };
    EXPECT_EQ(kind_around("backlash-bench", " --filter lstm"), "gbench");
    EXPECT_EQ(kind_around("./worker", ""), "worker");
}

TEST_F(Compare, SavedResultsSayThatTheyAreNotPairedAndOneSampleGetsNoVerdict) {
    const auto save = [&](const char* file, const std::vector<std::pair<std::string, double>>& rows) {
        nlohmann::json list;
        for (const auto& [name, ms] : rows) {
            list.push_back({{"name", name}, {"real_time", ms}, {"time_unit", "ms"}});
        }
        folder.write(file, nlohmann::json{{"benchmarks", list}}.dump());
    };
    save("a.json", {{"sort", 1}, {"sort", 1.01}, {"sort", 0.99}, {"once", 1}, {"gone", 1}});
    save("b.json", {{"sort", 2}, {"sort", 2.01}, {"sort", 1.99}, {"once", 1.9}, {"added", 1}});
    const Outcome outcome = shell("backlash compare a.json b.json --format json --record r.jsonl");
    EXPECT_EQ(outcome.status, 1) << outcome.err;
    EXPECT_THAT(verdicts_in(outcome), ElementsAre("slower", "unresolved"));
    EXPECT_THAT(shell("backlash report r.jsonl").out,
                AllOf(HasSubstr("not paired"), HasSubstr("single sample"),
                      HasSubstr("only the base side has gone"), HasSubstr("only the new side has added")));

    shell("backlash run eltwise:8x8 --no-remedies --record run.jsonl");
    EXPECT_EQ(shell("backlash compare run.jsonl run.jsonl --format json").json()["changes"][1]["ratio"], 1);
}

TEST_F(Compare, TrainingLogsAndTheirRecordsAreSides) {
    const auto save = [&](const char* file, double ms) {
        folder.write(file, lines_for(40, [&](int step) {
                         return fmt::format("step {} cost {:.2f} ms", step,
                                            step == 1 ? 9 * ms : ms + step % 3);
                     }));
    };
    save("a.log", 200);
    save("b.log", 240);
    for (const char* sides :
         {"a.log b.log", "a.jsonl b.jsonl", R"(a.log b.log --pattern 'step (\d+) cost ([\d.]+ ms)')"}) {
        shell("for log in a b; do backlash explain $log.log --record $log.jsonl; done");
        const Outcome outcome = shell(fmt::format("backlash compare {} --format json", sides));
        ASSERT_EQ(outcome.status, 1) << sides << outcome.err;
        EXPECT_NEAR(outcome.json()["changes"][0]["ratio"].get<double>(), 1.2, 0.01);
        EXPECT_EQ(outcome.json()["comparison"]["paired"], false);
    }
}

TEST_F(Compare, ARoundedDigitIsNoChange) {
    for (const int ms : {3, 4}) {
        folder.write(fmt::format("{}.csv", ms),
                     "step,ms\n" + lines_for(40, [&](int i) { return fmt::format("{},{}", 1000 * i, ms); }));
    }
    EXPECT_THAT(verdicts_in(shell("backlash compare 3.csv 4.csv --format json")), ElementsAre("unresolved"));
}

TEST_F(Compare, BenchdnnsOfTwoErasMeetByNameAndSizesAndSaySo) {
    folder.write("old.txt",
                 "perf,a,FWD_D,S,f32,nchw,8,64,1,14,14,0.0625,1,1.25\nperf,b,FWD_D,S,f32,nchw,8,32,1,14,14,0."
                 "0625,1,1\n");
    folder.write(
        "new.txt",
        "perf,cpu,a,--bnorm --flags=S mb8ic64ih14,4,4.5\nperf,cpu,b,--bnorm --flags=S mb8ic96ih14,9,9\n");
    const Outcome outcome = shell("backlash compare old.txt new.txt --format json --record r.jsonl");
    ASSERT_THAT(verdicts_in(outcome), ElementsAre("slower"));
    EXPECT_NEAR(outcome.json()["changes"][0]["ratio"].get<double>(), 3.6, 1e-6);
    EXPECT_THAT(outcome.out, HasSubstr("with the same name and sizes"));
}

TEST_F(Compare, ATableOfTwoBuildsIsExplainedRowByRow) {
    folder.write("t.md",
                 "| Time (ms) | v1 | v2 |\n|---|---|---|\n| Forward | 2 | 2.2 |\n| Backward | 90 | 81 |\n");
    const Outcome outcome = shell("backlash explain t.md --format markdown");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("| `Backward` | time | 90.0 ms | 81.0 ms | -10% | unresolved |"),
                                   HasSubstr("single sample")));
}

TEST_F(Compare, ABuildThatKnowsItsOwnPathIsNeverMeasuredFromAnotherCommitsCheckout) {
    make_commits({"200", "300", "200"});
    const std::string options =
        R"( --build 'printf "#!/bin/sh\nexec \"$PWD/source\"" >worker; chmod +x worker' --format json)";
    EXPECT_THAT(verdicts_in(in_repository("backlash compare c0 c1" + options)),
                ElementsAre("same", "slower"));
    EXPECT_THAT(verdicts_in(in_repository("backlash compare c1 c2" + options)),
                ElementsAre("same", "faster"));
}

TEST_F(Compare, TheProjectsFileHoldsTheBuildAndTheThresholdsAndFlagsWin) {
    make_commits({"200", "210"});
    EXPECT_EQ(in_repository("mkdir deep && cd deep && backlash compare c0 .").status, 1);
    EXPECT_EQ(in_repository("echo \"threshold = '10%'\" >>backlash.toml; backlash compare c0 c1").status, 0);
    EXPECT_EQ(in_repository("backlash compare c0 c1 --threshold 3%").status, 1);
    EXPECT_EQ(
        in_repository(
            R"(printf '[thresholds]\n"*" = "9%%"\n"lay*" = "1%%"' >>backlash.toml; backlash compare c0 c1)")
            .status,
        1);

    for (const auto& [text, message] :
         Named<std::string>{{"\ntreshold = '2%'", "backlash.toml, line 2: the key 'treshold' is unknown"},
                            {"threshold = 2", "line 1: threshold takes a percentage"},
                            {"build = true", "build takes text"},
                            {"suite = [", "backlash.toml, line 1"}}) {
        folder.write("repo/backlash.toml", text);
        const Outcome refused = in_repository("backlash compare c0 c1");
        EXPECT_EQ(refused.status, 2);
        EXPECT_THAT(refused.err, HasSubstr(message));
    }
}

TEST_F(Compare, ServesDashboardsWithJUnitAndGoogleBenchmarksJson) {
    write_worker("old", "200", "'<a&b>'");
    write_worker("new", "300", "'<a&b>'");
    EXPECT_EQ(shell("backlash compare old new --record r.jsonl --output r.xml").status, 1);
    EXPECT_EQ(shell("xmllint --xpath 'concat(//@tests, //@failures, //failure/../@classname, "
                    "//failure/../@name)' r.xml")
                  .out,
              "21<a&b>bwd\n");
    const Outcome again = shell("backlash report r.jsonl --format gbench | backlash explain - --format json");
    EXPECT_EQ(again.json()["cases"][0]["id"], "<a&b>");
    EXPECT_EQ(again.json()["cases"][0]["passes"]["bwd"]["ms"], 300);
}

TEST_F(Compare, MarkdownInAFileCanHaveItsChartsBesideIt) {
    write_worker("old", "200", "'<a&b>'");
    EXPECT_EQ(shell("backlash compare old old --charts").status, 2);
    EXPECT_EQ(shell("backlash compare old old --charts --output r.md && xmllint --noout r-charts/chart-1.svg")
                  .status,
              0);
    EXPECT_THAT(contents("r.md"), HasSubstr("(r-charts/chart-1.svg)"));
}

}  // namespace
}  // namespace backlash::cli
