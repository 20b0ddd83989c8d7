#include "tests/cli/made_up_workers.hpp"

namespace backlash::cli {
namespace {

using Bisect = MadeUpWorkers;

TEST_F(Bisect, NamesTheCommitPastOneThatDoesNotBuildAndTouchesNothing) {
    make_commits({"200", "200", "200", "200", "broken", "200", "210", "210", "210"});
    in_repository("git bisect start c8 c0 && echo unsaved >>source");
    const std::string state = "find repo -type f -exec cksum {} + | sort";
    const std::string before = shell(state).out;

    const Outcome found =
        shell("BUILDS=$PWD/builds backlash bisect c0 c8 --repo repo --format json --record r.jsonl");
    EXPECT_EQ(found.status, 0) << found.err;
    EXPECT_EQ(found.json()["culprit"], id_of("c6"));
    EXPECT_EQ(found.json()["findings"][0]["commit"], id_of("c6"));
    EXPECT_THAT(found.err, AllOf(HasSubstr("8 suspects left"), HasSubstr("Skipping")));
    EXPECT_EQ(shell("backlash report r.jsonl --format json").out, found.out);
    EXPECT_EQ(shell("backlash report r.jsonl").status, 0);
    EXPECT_THAT(shell("backlash report r.jsonl").out,
                AllOf(HasSubstr("explains 100% of the slowdown"), HasSubstr("change 6")));
    EXPECT_EQ(shell(state).out, before);
}

TEST_F(Bisect, SaysThatThereIsNoRegressionWithANullCulprit) {
    make_commits({"200", "300", "201"});
    const auto report = in_repository("backlash bisect c0 c2 --format json").json();
    EXPECT_TRUE(report.at("culprit").is_null());
    EXPECT_EQ(report["bisect"]["answer"], "no_regression");
    EXPECT_EQ(builds(), 2);
}

TEST_F(Bisect, NoBuildFindsWhatAnotherLeft) {
    make_commits({"200", "210", "210", "210", "210"});
    const std::string command = "backlash bisect c0 c4 --format json --build 'cp -n source worker'";
    EXPECT_EQ(in_repository(command).json()["culprit"], id_of("c1"));
    EXPECT_EQ(in_repository(command + " --clean-builds").json()["culprit"], id_of("c1"));
}

TEST_F(Bisect, GoesOnAfterAnInterruptionWithoutMeasuringAgain) {
    make_commits({"200", "200", "200", "210", "210"});
    const std::string command =
        R"sh(backlash bisect c0 c4 --format json --record ../r.jsonl --build '
        test "$(git describe --tags)" = "$STOP" && kill -INT $(ps -o ppid= $PPID) && sleep 60; cp source worker')sh";
    const Outcome stopped = in_repository("STOP=c3 " + command);
    EXPECT_EQ(stopped.status, 130);
    EXPECT_EQ(stopped.json()["bisect"]["answer"], "cut_short");
    const Outcome resumed = in_repository(command);
    EXPECT_EQ(resumed.json()["culprit"], id_of("c3"));
    EXPECT_THAT(resumed.err, AllOf(HasSubstr("Going on from"), Not(HasSubstr("4 suspects left"))));
}

TEST_F(Bisect, BadEndsAreStatusTwoWithTheFix) {
    make_commits({"200", "200", "200", "210"});
    const auto expect = [&](const std::string& line, const char* message) {
        const Outcome outcome = in_repository(line);
        EXPECT_EQ(outcome.status, 2) << line;
        EXPECT_THAT(outcome.err, HasSubstr(message));
    };
    expect("backlash bisect 'c0; touch x' c3", "is no revision");
    expect("backlash bisect c3 c0", "the older one first");
    expect("backlash bisect c0 .", "not the work tree");
    expect(
        "git clone -q --depth 1 \"file://$PWD\" ../shallow && backlash bisect HEAD~3 HEAD --repo ../shallow",
        "git fetch --unshallow");
    expect("git -C ../shallow fetch -q --depth 1 origin tag c0 && backlash bisect c0 HEAD --repo ../shallow",
           "lacks commits between");
    EXPECT_EQ(in_repository("backlash compare c0 HEAD --repo ../shallow").status, 1);
}

}  // namespace
}  // namespace backlash::cli
