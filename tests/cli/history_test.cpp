#include "tests/cli/made_up_workers.hpp"
#include "tests/support/logs.hpp"

namespace backlash::cli {
namespace {

class History : public MadeUpWorkers {
protected:
    void save(const std::string& file, double ms, const std::string& name = "layer", int cpus = 2) const {
        folder.write(
            file, nlohmann::json{{"context", {{"num_cpus", cpus}, {"host_name", file}}},
                                 {"benchmarks", {{{"name", name}, {"real_time", ms}, {"time_unit", "ms"}}}}}
                      .dump());
    }

    /// c0 to c19, of which c12 is 10% slower.
    void save_twenty() const {
        for (int i = 0; i < 20; ++i) save(fmt::format("c{}.json", i), (i < 12 ? 10 : 11) * jitter(i));
    }
};

TEST_F(History, AStepIsOpenUntilItIsAccepted) {
    save_twenty();
    ASSERT_EQ(shell("for i in {0..19}; do backlash history add c$i.json --commit c$i || exit; done").status,
              0);
    const Outcome open = shell("backlash history show --format json --record r.jsonl");
    EXPECT_EQ(open.status, 1);
    ASSERT_EQ(open.json()["findings"].size(), 1);
    EXPECT_EQ(open.json()["findings"][0]["commit"], "c12");
    EXPECT_EQ(open.json()["findings"][0]["case"], "layer");
    EXPECT_EQ(shell("backlash report r.jsonl --format json").out, open.out);

    const Outcome accepted = shell("backlash history accept c12 --note 'now exact' && backlash history show");
    EXPECT_EQ(accepted.status, 0);
    EXPECT_THAT(accepted.out, AllOf(HasSubstr("ACCEPTED"), HasSubstr("now exact")));
    EXPECT_EQ(shell("backlash history accept c12 --undo && backlash history show").status, 1);
    EXPECT_EQ(shell("backlash history accept c99").status, 2);
}

TEST_F(History, InARepositoryCommitsGoByAncestry) {
    make_commits(std::vector<std::string>(20, "200"));
    save_twenty();
    const Outcome shown = in_repository(
        "for i in {19..0}; do backlash history add ../c$i.json --commit c$i; done; backlash history show "
        "--format json");
    EXPECT_EQ(shown.json()["findings"][0]["kind"], "regression");
    EXPECT_EQ(shown.json()["findings"][0]["commit"], id_of("c12"));
    EXPECT_EQ(in_repository("backlash history add ../c0.json --commit nowhere").status, 2);
}

TEST_F(History, AddingTwiceChangesNothingAndAnotherMachineIsAnotherSeries) {
    save("a.json", 1);
    save("same.json", 1);
    save("other.json", 1, "layer", 4);
    shell("backlash history add a.json --commit c");
    const std::string before = contents(".backlash/history.db");
    EXPECT_THAT(shell("backlash history add same.json --commit c").err, HasSubstr("already"));
    EXPECT_EQ(contents(".backlash/history.db"), before);
    shell("backlash history add other.json --commit c; backlash history add a.json --commit c --threads 1");
    EXPECT_THAT(shell("backlash history show --format json").json()["history"]["machines"],
                ElementsAre("2 CPUs", "4 CPUs", "2 CPUs, 1 thread"));
}

TEST_F(History, TakesRecordsLogsAndTables) {
    folder.write("verbose.log", conv_line("forward_training", 2) + "\n");
    folder.write("train.log",
                 lines_for(4, [](int i) { return fmt::format("step {} took {} ms", i, i == 1 ? 90 : 7); }));
    const Outcome exported = shell(
        "backlash run eltwise:8x8 --no-remedies --record run.jsonl >/dev/null && for file in run.jsonl "
        "verbose.log train.log; "
        "do backlash history add $file --commit c || exit; done; backlash history export");
    EXPECT_THAT(exported.out, AllOf(HasSubstr(",eltwise:8x8,bwd,"), HasSubstr(",fwd,2,jit:avx2,"),
                                    HasSubstr(",took,time,7,")));
}

TEST_F(History, NamesStayTextInTheDatabaseAndInCsv) {
    save("a.json", 1, "=1+1\"; DROP TABLE timings; --");
    EXPECT_EQ(shell("backlash history add a.json --commit \"x'); --\" && backlash history export").out,
              "commit,subject,machine,case,pass,ms,impl,ratio,base\n\"x'); --\",,2 CPUs,\"'=1+1\"\"; DROP "
              "TABLE timings; --\",time,1,,,\n");
}

TEST_F(History, PairedResultsChainWhateverTheMachinesSpeed) {
    const std::vector<std::pair<int, int>> days{{200, 200}, {400, 400}, {100, 110}, {300, 300}};
    for (std::size_t i = 0; i < days.size(); ++i) {
        write_worker("old", std::to_string(days[i].first));
        write_worker("new", std::to_string(days[i].second));
        shell(fmt::format(
            "backlash compare old new --record {0}.jsonl; backlash history add {0}.jsonl --commit c{0}", i));
    }
    const auto findings = shell("backlash history show --format json").json()["findings"];
    ASSERT_EQ(findings.size(), 2);
    EXPECT_EQ(findings[0]["commit"], "c2");
    EXPECT_NEAR(findings[0]["ratio"], 1.1, 1e-6);
    EXPECT_EQ(findings[1]["kind"], "gap");
}

TEST_F(History, BackfillGoesCoarseToFineAndOnFromWhereItStopped) {
    make_commits({"200", "200", "200", "220", "220", "220", "220"});
    const std::string command =
        R"sh(backlash history backfill c0..c6 --format json --build '
        git describe --tags >>"$BUILDS"
        test "$(git describe --tags)" = "$STOP" && kill -INT $(ps -o ppid= $PPID) && sleep 60; cp source worker')sh";
    EXPECT_EQ(in_repository("STOP=c4 " + command).status, 130);
    const Outcome resumed = in_repository(command);
    EXPECT_THAT(resumed.err, HasSubstr("3 of 6 commits were measured before"));
    EXPECT_THAT(words(contents("builds")), ElementsAre("c0", "c6", "c3", "c1", "c4", "c0", "c4", "c2", "c5"));
    EXPECT_EQ(resumed.json()["findings"][0]["commit"], id_of("c3"));
}

TEST_F(History, AFileThatIsNotOursOrIsNewerIsRefusedUntouched) {
    save("a.json", 1);
    shell(
        "backlash history add a.json --commit c --db newer; sqlite3 newer 'PRAGMA user_version = 99'; "
        "sqlite3 foreign 'CREATE TABLE t (x)'; echo >byte");
    for (const auto& [file, message] : Named<std::string>{{"newer", "a later backlash"},
                                                          {"foreign", "not a backlash history"},
                                                          {"a.json", "not a backlash history"},
                                                          {"byte", "not a backlash history"}}) {
        const std::string before = contents(file);
        for (const std::string action : {"show", "add a.json --commit d"}) {
            const Outcome refused = shell(fmt::format("backlash history {} --db {}", action, file));
            EXPECT_EQ(refused.status, 2);
            EXPECT_THAT(refused.err, HasSubstr(message));
        }
        EXPECT_EQ(contents(file), before);
    }
    EXPECT_EQ(shell("backlash history show").status, 2);
    EXPECT_FALSE(std::filesystem::exists(folder.path() / ".backlash"));
}

TEST_F(History, EightWritersThatAreKilledAtRandomLoseNoAddThatEnded) {
    nlohmann::json rows;
    for (int i = 0; i < 200; ++i) rows.push_back({{"name", std::to_string(i)}, {"real_time", 1}});
    folder.write("a.json", nlohmann::json{{"benchmarks", rows}}.dump());
    shell(R"(for writer in {1..8}; do (RANDOM=$writer; for i in {1..12}; do
                 ((i % 3)) && limit=0.$(printf %03d $((RANDOM % 300 + 1))) || limit=400
                 timeout -s KILL $limit backlash history add a.json --commit $writer-$i --db h.db && echo $writer-$i >>ended
             done) & done; wait)");
    const std::vector<std::string> exported =
        split(shell("backlash history export --db h.db | tail -n +2 | cut -d, -f1").out, '\n');
    EXPECT_EQ(shell("sqlite3 h.db 'PRAGMA integrity_check; PRAGMA foreign_key_check'").out, "ok\n");
    EXPECT_GE(words(contents("ended")).size(), 32);
    for (const std::string& commit : words(contents("ended"))) {
        EXPECT_EQ(std::ranges::count(exported, commit), 200) << commit;
    }
    EXPECT_EQ((exported.size() - 1) % 200, 0);
}

}  // namespace
}  // namespace backlash::cli
