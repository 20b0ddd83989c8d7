// No file is lost, and no secret is published. All secrets here are made up.

#include "tests/cli/made_up_workers.hpp"

namespace backlash::cli {
namespace {

class Keeping : public MadeUpWorkers {
protected:
    Keeping() {
        for (const int ms : {1, 2, 3}) {
            folder.write(
                fmt::format("{}.json", ms),
                fmt::format(R"({{"benchmarks": [{{"name": "layer", "real_time": {}, "time_unit": "ms"}}]}})",
                            ms));
        }
        folder.write("train.log", "step 1 took 7 ms\nstep 2 took 7 ms\nstep 3 took 7 ms\n");
    }

    /// The times in the history, as seen after this line in the repository.
    std::vector<std::string> times_after(const std::string& line) const {
        return words(
            in_repository(line + " && backlash history export | tail -n +2 | rev | cut -d, -f4 | sort").out);
    }
};

TEST_F(Keeping, AnOutputReplacesNothingButAReport) {
    folder.write("job.sh", "touch ran\n");
    folder.write("notes.txt", "These are my notes.\n\nKeep them.\n");
    shell(
        "backlash history add 1.json --commit c --db h.db; ln -s h.db link.md; backlash explain train.log "
        "--record r.jsonl --output r.md; (echo '# Mine'; cat r.md) >before.md; (cat r.md; echo Mine.) "
        ">after.md");
    for (const char* file :
         {"h.db", "link.md", "r.jsonl", "job.sh", "2.json", "notes.txt", "before.md", "after.md"}) {
        const std::string before = contents(file);
        const Outcome refused = shell(fmt::format("backlash watch --output {} -- sh job.sh", file));
        EXPECT_EQ(refused.status, 2) << file;
        EXPECT_THAT(refused.err, HasSubstr("would replace"));
        EXPECT_EQ(contents(file), before);
    }
    EXPECT_FALSE(std::filesystem::exists(folder.path() / "ran"));

    folder.write("r-charts/chart-1.svg", "<svg>mine</svg>\n");
    EXPECT_EQ(shell("backlash report r.jsonl --output r.md --charts").status, 2);
    folder.write("mine.suite", "eltwise:4x4\n");
    EXPECT_EQ(shell("backlash run eltwise:8x8 --list --output mine.suite").status, 2);
    EXPECT_EQ(
        shell("for n in 8 9; do backlash run eltwise:8x$n --list --output a.suite || exit; done").status, 0);
    shell("backlash watch --output late.txt -- sh -c 'echo mine >late.txt'");
    EXPECT_EQ(contents("late.txt"), "mine\n");
}

TEST_F(Keeping, EveryReportCanBeWrittenAgainInEveryFormat) {
    const Outcome again = shell(R"(for record in )" + shell_word(SOURCE_FOLDER) + R"(/tests/format-1/*.gz; do
        for format in text markdown json html junit gbench; do
            backlash report "$record" --format $format >out 2>/dev/null
            backlash history export --db none --output out 2>&1 | grep -q 'no history' || echo "$record" $format
        done; done)");
    EXPECT_EQ(again.out, "");
    EXPECT_EQ(
        shell(
            "backlash history add 1.json --commit c; for i in 1 2; do backlash history export --output h.csv "
            "&& backlash history show --output h.md --charts || exit; done")
            .status,
        0);
}

TEST_F(Keeping, AReplacedFileKeepsItsModeAndItsLinks) {
    EXPECT_EQ(
        shell(
            "touch a.md a.jsonl; chmod 600 a.md; chmod 640 a.jsonl; ln -s a.md l.md; ln -s a.jsonl l.jsonl; "
            "for i in 1 2; do backlash explain train.log --output l.md --record l.jsonl; done; "
            "stat -c %a a.md a.jsonl a.jsonl.1; readlink l.md l.jsonl")
            .out,
        "600\n640\n640\na.md\na.jsonl\n");
    EXPECT_THAT(contents("a.md"), HasSubstr("was read"));
}

TEST_F(Keeping, StreamsAndTheStepSummaryAreAddedTo) {
    const auto is_between = testing::MatchesRegex("first\n.*was read.*last\n");
    EXPECT_THAT(shell("echo first; backlash explain train.log --output /dev/stdout; echo last").out,
                is_between);
    EXPECT_THAT(shell("echo first >s; GITHUB_STEP_SUMMARY=s backlash explain train.log --output s; echo last "
                      ">>s; cat s")
                    .out,
                is_between);
    EXPECT_THAT(shell("backlash explain train.log --output >(cat) | cat").out, HasSubstr("was read"));
}

TEST_F(Keeping, ARepositoryHasOneHistoryThatGitNeitherCleansNorCommits) {
    make_commits({"1", "2", "3"});
    EXPECT_EQ(
        in_repository(
            "mkdir sub && git worktree add -q ../other c2 && backlash history add ../1.json --commit c0 && "
            "(cd sub && backlash history add ../../2.json --commit c1 && backlash explain ../../train.log "
            ">/dev/null) && "
            "(cd ../other && backlash history add ../3.json --commit c2) && git add -A && git status "
            "--porcelain && echo clean")
            .out,
        "clean\n");
    EXPECT_THAT(times_after("git clean -qfdx"), ElementsAre("1", "2", "3"));
}

TEST_F(Keeping, HistoriesInTheEarlierPlaceAreFoundJoinedAndKept) {
    make_commits({"1", "2", "3"});
    in_repository(
        "mkdir a b; backlash history add ../1.json --commit c0 --db .backlash/history.db; "
        "backlash history add ../2.json --commit c1 --db a/.backlash/history.db; "
        "backlash history accept c1 --note meant --db a/.backlash/history.db; rm {.,a}/.backlash/.gitignore");
    EXPECT_THAT(times_after("cd b"), ElementsAre("1", "2"));
    EXPECT_EQ(in_repository(
                  "git status --porcelain; sqlite3 .git/backlash/history.db 'SELECT note FROM acceptances'")
                  .out,
              "meant\n");
    EXPECT_THAT(times_after("backlash history add ../3.json --commit c2 --db .backlash/history.db && "
                            "backlash history remove c1"),
                ElementsAre("1", "3"));
    EXPECT_THAT(times_after("git clean -qfdx"), ElementsAre("1", "3"));
}

TEST_F(Keeping, OutsideARepositoryASubfolderFindsTheHistoryAbove) {
    shell(
        "backlash history add 1.json --commit a; mkdir sub; cd sub; backlash history add ../2.json --commit "
        "b");
    EXPECT_EQ(shell("backlash history export | cut -d, -f1").out, "commit\na\nb\n");
}

TEST_F(Keeping, ACommitThatContradictsTheRecordIsRefused) {
    make_commits({"200", "200", "200"});
    in_repository(
        "backlash compare c0 c1 --record ../r.jsonl; echo >>source; backlash compare c0 . --record "
        "../draft.jsonl");
    for (const auto& [flags, reason] :
         Named<std::string>{{"r.jsonl --commit c2", "measured commit " + id_of("c1").substr(0, 10)},
                            {"r.jsonl --commit c1 --base c2", "base was commit"},
                            {"draft.jsonl --commit c2", "uncommitted changes"}}) {
        const Outcome refused = in_repository("backlash history add ../" + flags);
        EXPECT_EQ(refused.status, 2);
        EXPECT_THAT(refused.err, HasSubstr(reason));
    }
    EXPECT_EQ(shell("backlash history add r.jsonl --commit " + id_of("c2")).status, 2);
    EXPECT_EQ(in_repository("backlash history add ../r.jsonl --commit c1").status, 0);
    commit_all();
    EXPECT_EQ(in_repository("backlash history add ../draft.jsonl --commit HEAD").status, 0);
}

TEST_F(Keeping, ResultsAreRemovedByCommitByIdAndByFile) {
    make_commits({"1", "2"});
    in_repository("for n in 1 2 3; do backlash history add ../$n.json --commit c0; done");
    const std::vector<std::string> listed = words(in_repository("backlash history remove c0 --dry-run").err);
    EXPECT_THAT(times_after("backlash history remove --result " + listed.at(3)), ElementsAre("2", "3"));
    EXPECT_THAT(times_after("backlash history remove --result ../3.json"), ElementsAre("2"));
    EXPECT_EQ(in_repository("backlash history remove --result ../3.json").status, 2);
    EXPECT_THAT(in_repository("backlash history add ../1.json --commit c1; backlash history remove c0").err,
                AllOf(HasSubstr("Removed result"), HasSubstr(id_of("c0").substr(0, 10) + ": 1 timing on")));
    EXPECT_THAT(times_after("true"), ElementsAre("1"));
}

constexpr const char* all_formats =
    "for f in text markdown json html junit; do backlash report r.jsonl --format $f; done";

TEST_F(Keeping, AWatchedJobKeepsItsOutputAndTheRecordNoneOfItsSecrets) {
    folder.write(
        "job.sh",
        "echo \"got $2 $MY_TOKEN from https://ann:madeup3@example.org on node-seven\"; cat train.log");
    const Outcome watched = shell(
        "HOME=$PWD SLURMD_NODENAME=node-seven MY_TOKEN=madeup4 backlash watch --record r.jsonl -- "
        "sh \"$PWD/job.sh\" --password madeup1 --hf-token=madeup2 max_tokens=512");
    EXPECT_THAT(watched.out,
                HasSubstr("got madeup1 madeup4 from https://ann:madeup3@example.org on node-seven\n"));
    for (const std::string& text : {watched.err, contents("r.jsonl"), shell(all_formats).out}) {
        EXPECT_THAT(text, AllOf(Not(HasSubstr("madeup")), Not(HasSubstr("node-seven")), HasSubstr("~/job.sh"),
                                HasSubstr("max_tokens=512")));
    }
}

TEST_F(Keeping, SidesGetTrueValuesAndTheirCommandCanBePasted) {
    write_worker("worker", "$([[ $API_KEY == madeup2 ]] && echo 400 || echo 200)");
    const Outcome compared = shell(
        "HOME=$PWD backlash compare \"$PWD/worker\" worker --base-env API_KEY=madeup1 --new-env "
        "API_KEY=madeup2 "
        "--new-env OMP_WAIT_POLICY=passive --record r.jsonl --format json");
    EXPECT_THAT(compared.err + contents("r.jsonl") + shell(all_formats).out,
                AllOf(Not(HasSubstr("madeup")), HasSubstr("OMP_WAIT_POLICY=passive")));
    const std::string again = compared.json()["findings"][0]["reproduce"]["backlash"];
    EXPECT_EQ(shell("export HOME=$PWD API_KEY=madeup1 API_KEY_2=madeup2; " + again).status, 1) << again;
}

TEST_F(Keeping, CrashesAndFailedBuildsAreQuotedWithoutSecrets) {
    write_worker("worker", "200");
    folder.write("on-case", "echo \"refused $API_KEY at https://ann:madeup2@example.org\" >&2; kill $PPID");
    const Outcome crashed = shell(
        "backlash compare worker worker --base-env API_KEY=madeup1 --new-env API_KEY=madeup1 --record "
        "r.jsonl");
    EXPECT_THAT(crashed.out + crashed.err + contents("r.jsonl"),
                AllOf(Not(HasSubstr("madeup")), HasSubstr("refused ***")));
    make_commits({"1", "2"});
    EXPECT_THAT(
        in_repository(
            "backlash compare c0 c1 --build 'export SITE=madeup3 CXXFLAGS=-O3; env | grep SITE; false'")
            .err,
        AllOf(Not(HasSubstr("madeup")), HasSubstr("SITE=***")));
}

TEST_F(Keeping, AnEarlierReleasesRecordIsMaskedWhenItIsReported) {
    shell("backlash watch --record r.jsonl -- true PLACE; sed -i s/PLACE/--token=madeup1/ r.jsonl");
    EXPECT_THAT(shell(std::string("backlash explain r.jsonl; ") + all_formats).out,
                AllOf(Not(HasSubstr("madeup")), HasSubstr("--token=***")));
}

}  // namespace
}  // namespace backlash::cli
