#include "tests/cli/made_up_workers.hpp"

namespace backlash::cli {
namespace {

class Shards : public MadeUpWorkers {
protected:
    void SetUp() override {
        write_worker("old", "200", "'a b c d e'");
        write_worker("new", "300", "'a b c d e'");
    }

    Outcome compare_shard(int number, const std::string& options = "") const {
        return shell(fmt::format(
            "backlash compare old new --shard {0}/3 --record {0}.jsonl --format json {1}", number, options));
    }

    static std::vector<std::string> ids_in(const Outcome& outcome) {
        std::vector<std::string> ids;
        const nlohmann::json report = outcome.json();
        for (const auto& entry : report["cases"]) ids.push_back(entry["id"]);
        return ids;
    }
};

TEST_F(Shards, MergeIntoTheTableOfOneProcess) {
    EXPECT_THAT(ids_in(compare_shard(1)), ElementsAre("a", "d"));
    EXPECT_THAT(compare_shard(2).json().value("summary", ""), HasSubstr("shard 2/3 alone"));
    compare_shard(3);
    const Outcome merged =
        shell("cp 2.jsonl twice; backlash report 3.jsonl twice 1.jsonl 2.jsonl --format json --record all");
    EXPECT_EQ(merged.status, 1);
    // The number of pairs shows that each pass had the whole table's share of the error.
    EXPECT_EQ(merged.json()["changes"], shell("backlash compare old new --format json").json()["changes"]);
    EXPECT_THAT(contents("3.jsonl"), HasSubstr(R"("passes":10)"));
    EXPECT_EQ(shell("backlash report all --format json").out, merged.out);
}

TEST_F(Shards, OneThatIsMissingOrCutShortGivesStatus3) {
    compare_shard(1);
    EXPECT_EQ(shell("backlash report 1.jsonl").status, 3);
    compare_shard(2);
    compare_shard(3);
    const Outcome merged =
        shell("head -n -2 2.jsonl >cut; backlash report 1.jsonl cut 3.jsonl --format json");
    EXPECT_EQ(merged.status, 3);
    EXPECT_THAT(merged.json().value("summary", ""), HasSubstr("shard 2/3 is missing"));
    EXPECT_THAT(merged.json()["cases"][4].value("error", ""), HasSubstr("shard 2/3"));
    EXPECT_EQ(merged.json()["changes"].size(), 8);
    EXPECT_EQ(shell("backlash report 1.jsonl cut 2.jsonl 3.jsonl").status, 1);
    EXPECT_EQ(shell("touch empty; backlash report 1.jsonl empty --record part").status, 3);
    EXPECT_EQ(shell("backlash report part 3.jsonl --format json").json()["shards"]["missing"],
              nlohmann::json::array({2}));
    EXPECT_EQ(shell("backlash report part 2.jsonl 3.jsonl").status, 1);
    EXPECT_EQ(shell("sed '2{h;d};3G' 2.jsonl >swapped; backlash report swapped").status, 2);
}

TEST_F(Shards, OneThatIsResumedMeasuresOnlyWhatIsLeft) {
    folder.write("on-case", "[ $1 = d ] && [ ! -e go ] && kill -TERM $2 && sleep 60; echo $1 >>visits");
    EXPECT_EQ(compare_shard(1).status, 143);
    shell("touch go; rm visits");
    const Outcome resumed = compare_shard(1, "--resume");
    EXPECT_THAT(verdicts_in(resumed), ElementsAre("same", "slower", "same", "slower"));
    EXPECT_THAT(words(contents("visits")), testing::Each("d"));

    const std::string before = contents("1.jsonl");
    EXPECT_THAT(compare_shard(1, "--resume --threshold 5%").err, HasSubstr("leave out --resume"));
    EXPECT_EQ(contents("1.jsonl"), before);
}

TEST_F(Shards, OfOtherCommandsDoNotMerge) {
    compare_shard(1);
    for (const char* other : {"old new --shard 2/4", "new old --shard 2/3", "old new a b --shard 2/3",
                              "old new --shard 2/3 --new-env X=1", "old new"}) {
        shell(fmt::format("backlash compare {} --record other", other));
        const Outcome merged = shell("backlash report 1.jsonl other");
        EXPECT_EQ(merged.status, 2) << other;
        EXPECT_THAT(merged.err, HasSubstr("other"));
    }
}

TEST_F(Shards, FromDifferentProcessorsAreNeverAddedUp) {
    folder.write("net", "eltwise:8x8 repeat=2\nip:mb4ic8oc8\n");
    for (const int number : {1, 2, 3}) {
        const Outcome run =
            shell(fmt::format("backlash run --suite net --budget 1ms --no-remedies --shard {0}/3 --record "
                              "{0}.jsonl --format json",
                              number));
        EXPECT_EQ(run.status, 0) << run.err;
        EXPECT_FALSE(run.json().contains("network_step_ms"));
    }
    const std::string merge = "backlash report 1.jsonl 2.jsonl 3.jsonl --format json --record all";
    EXPECT_GT(shell(merge).json().value("network_step_ms", 0.0), 0);

    shell(R"(sed -i 's/"processor":"/&Other /' 2.jsonl)");
    const auto mixed = shell(merge).json();
    EXPECT_FALSE(mixed.contains("network_step_ms"));
    EXPECT_EQ(mixed["cases"][1]["machine"], "Other " + mixed["cases"][0].value("machine", ""));
    EXPECT_THAT(shell("backlash report all --format gbench").err, HasSubstr("ran on several"));
    for (const char* pooling : {"history add all --commit c", "compare all all"}) {
        EXPECT_THAT(shell(std::string("backlash ") + pooling).err, HasSubstr("different machines"));
    }
}

TEST_F(Shards, OfABackfillMergeAsRecordsAndAsDatabases) {
    make_commits({"100", "100", "100", "120", "120"});
    for (const int number : {1, 2}) {
        in_repository(fmt::format(
            "backlash history backfill c0..c4 --shard {0}/2 --db {0}.db --record {0}.jsonl", number));
    }
    EXPECT_EQ(in_repository("backlash report 1.jsonl").status, 3);
    const auto merged = in_repository("backlash report 1.jsonl 2.jsonl --format json").json();
    EXPECT_EQ(merged["findings"][0]["commit"], id_of("c3"));
    EXPECT_THAT(in_repository("for db in 1 2 2; do backlash history add $db.db; done").err,
                AllOf(HasSubstr("2 results from 2.db"), HasSubstr("0 results from 2.db")));
    EXPECT_EQ(in_repository("backlash history show --format json").json()["history"], merged["history"]);
}

TEST_F(Shards, OfABackfillKeepTheirCommitsAndTheirSettingsApart) {
    make_commits({"broken", "100", "100", "100", "100"});
    in_repository("backlash history backfill c0..c4 --shard 1/2 --db 1.db --record 1.jsonl");
    EXPECT_EQ(in_repository("backlash history export --db 1.db | tail -n +2 | cut -d, -f2 | uniq").out,
              "change 3\n");
    in_repository("backlash history backfill c0..c4 --shard 2/2 --db 2.db --record 2.jsonl --threshold 9%");
    EXPECT_THAT(in_repository("backlash report 1.jsonl 2.jsonl").err, HasSubstr("not shards of one command"));
}

TEST_F(Shards, BadOptionsAreNamed) {
    for (const auto& [options, complaint] :
         Named<std::string>{{"--shard 0/2", "K from 1 to N"},
                            {"--shard 3/2", "K from 1 to N"},
                            {"--shard 2", "K/N"},
                            {"--resume", "needs --shard"},
                            {"--shards 2", "needs --executor slurm"},
                            {"--executor pbs", "local or slurm"},
                            {"--executor slurm --shard 1/2", "leave out --shard"},
                            {"--executor slurm --sbatch=--job=mine", "cannot pass"}}) {
        const Outcome run = shell("backlash compare old new " + options);
        EXPECT_EQ(run.status, 2) << options;
        EXPECT_THAT(run.err, HasSubstr(complaint));
    }
}

}  // namespace
}  // namespace backlash::cli
