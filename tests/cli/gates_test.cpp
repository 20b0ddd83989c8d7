#include "tests/cli/made_up_workers.hpp"

namespace backlash::cli {
namespace {

class Gates : public MadeUpWorkers {
protected:
    /// A made-up worker, changed by a sed script.
    void write_edited(const std::string& file, const std::string& edit,
                      const std::string& names = "layer") const {
        write_worker(file, "100", names);
        ASSERT_EQ(shell("sed -i " + shell_word(edit) + " " + file).status, 0);
    }

    void write_results(const std::string& file, const Named<std::string>& rows) const {
        std::vector<std::string> items;
        for (const auto& [name, fields] : rows) {
            items.push_back(
                fmt::format(R"({{"name":"{}","iterations":9,"time_unit":"ms",{}}})", name, fields));
        }
        folder.write(file, R"({"context":{},"benchmarks":[)" + join(items, ",") + "]}");
    }

    /// The status, the JSON and JUnit must agree, whatever --fail-on says.
    void expect_unjudged(const std::string& command, const std::string& reason) const {
        const Outcome outcome = shell(command + " --fail-on none --format json");
        EXPECT_EQ(outcome.status, 3) << outcome.err;
        EXPECT_EQ(outcome.json()["unjudged"][0]["reason"], reason);
        const Outcome junit = shell(command + " --fail-on regression,unresolved --format junit");
        EXPECT_EQ(junit.status, 3);
        EXPECT_THAT(junit.out, HasSubstr("<error"));
    }

    static constexpr const char* skips_b =
        R"(/\*prepare\*)/i *prepare*\\"b\\"*) say "{\\"skipped\\":\\"no\\"}" ;;)";
};

TEST_F(Gates, AScriptsStallsAreARegression) {
    write_worker("base", "100");
    write_edited("new", "s/&& ms=$backward/\\&\\& ms=$((++count % 10 ? 100 : 900))/");
    const Outcome outcome = shell("backlash compare ./base ./new --format json");
    EXPECT_EQ(outcome.status, 1) << outcome.err;
    EXPECT_THAT(verdicts_in(outcome), ElementsAre("same", "slower"));
    EXPECT_NEAR(outcome.json()["changes"][1]["stalls"]["ms"].get<double>(), 800, 80);
    EXPECT_THAT(shell("backlash compare ./base ./base").out, HasSubstr("A stall in under one execution of"));
}

TEST_F(Gates, OnlyTheBaseMaySkipACase) {
    write_worker("whole", "100", "'a b'");
    write_edited("skips", skips_b, "'a b'");
    expect_unjudged("backlash compare ./whole ./skips", "failed");
    EXPECT_EQ(shell("backlash compare ./skips ./whole").status, 0);
    EXPECT_EQ(shell("backlash compare ./skips ./skips").status, 0);
}

TEST_F(Gates, ARemovedCaseIsNamedAndUncheckedResultsAreToo) {
    const std::string no_checksum = R"(s/{\\"dst\\":\[$result\]}/{}/)";
    write_edited("base", no_checksum, "'kept gone'");
    write_edited("new", no_checksum, "kept");
    const Outcome outcome = shell("backlash compare ./base ./new");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("within 2.0%; gone was removed."));
    EXPECT_THAT(outcome.out, HasSubstr("unchecked"));
}

TEST_F(Gates, ARecordThatIsCutShortFailsAndASureRegressionInItComesFirst) {
    write_worker("base", "100");
    write_worker("slow", "200");
    ASSERT_EQ(shell("backlash compare ./base ./base --record a.jsonl && sed -i '$d' a.jsonl").status, 0);
    expect_unjudged("backlash report a.jsonl", "cut_short");
    EXPECT_EQ(
        shell("backlash compare ./base ./slow --record b.jsonl; sed -i '$d' b.jsonl; backlash report b.jsonl")
            .status,
        1);
}

TEST_F(Gates, SingleRepetitionsAreJudgedOnlyFarBeyondNoise) {
    write_results("base.json", {{"BM_a", R"("real_time":1)"}, {"BM_b", R"("real_time":1)"}});
    write_results("far.json", {{"BM_a", R"("real_time":1)"}, {"BM_b", R"("real_time":100)"}});
    write_results("near.json", {{"BM_a", R"("real_time":1)"}, {"BM_b", R"("real_time":1.01)"}});
    write_results("skips.json",
                  {{"BM_a", R"("real_time":0.1)"}, {"BM_b", R"("real_time":0,"skipped":true)"}});
    const Outcome far = shell("backlash compare base.json far.json --format json");
    EXPECT_EQ(far.status, 1) << far.err;
    EXPECT_THAT(verdicts_in(far), ElementsAre("unresolved", "slower"));
    EXPECT_EQ(far.json()["comparison"]["unchecked"].size(), 2);
    EXPECT_EQ(shell("backlash compare far.json base.json").status, 0);
    EXPECT_EQ(shell("backlash compare far.json base.json --fail-on unresolved").status, 1);
    expect_unjudged("backlash compare base.json near.json", "mostly_unresolved");
    expect_unjudged("backlash compare base.json skips.json", "failed");
    EXPECT_EQ(shell("backlash compare base.json near.json --record r.jsonl; backlash explain r.jsonl").status,
              0);
}

TEST_F(Gates, ABackfillFailsEachTimeItMeetsOtherNumbers) {
    make_commits({"100", "100", "100"});
    write_worker("repo/source", "100", "layer", 2);
    commit_all();
    for (int time = 0; time < 2; ++time) {
        const Outcome outcome = in_repository("backlash history backfill c0..HEAD --format json");
        EXPECT_EQ(outcome.status, 3) << outcome.err;
        EXPECT_EQ(outcome.json()["unjudged"][0]["commit"], id_of("HEAD"));
    }
}

TEST_F(Gates, AShardInWhichNothingBuildsFails) {
    make_commits({"100", "broken", "100"});
    EXPECT_EQ(in_repository("backlash history backfill c0..c2 --shard 1/2").status, 3);
    EXPECT_EQ(in_repository("backlash history backfill c0..c2 --shard 2/2").status, 0);
    EXPECT_EQ(in_repository("backlash history backfill c0..c2").status, 0);
}

}  // namespace
}  // namespace backlash::cli
