// Models as cases, and soaks of two sides. Where a verdict is asserted, the worker makes its times and its
// memory up.

#include "tests/cli/made_up_workers.hpp"

namespace backlash::cli {
namespace {

class PairedSoaking : public MadeUpWorkers {
protected:
    /// Its backward pass takes 100 ms, and `decay` more with each second. Each execution of that keeps `leak`
    /// bytes.
    void write_aging_worker(const std::string& file, int decay, int leak) const {
        const std::string script = fmt::format("#!/bin/bash\ndecay={} leak={}\n", decay, leak) + R"sh(
say() { echo "$1" >&"$BACKLASH_FD"; }
start=${EPOCHREALTIME/[.,]/} kept=1000000
say '{"protocol":1,"signals":true}'
while read -r -u "$BACKLASH_FD" request; do
    case $request in
        *'"cases"'*) say '{"cases":{"layer":["fwd","bwd"]}}' ;;
        *prepare*) say '{"passes":{"fwd":{},"bwd":{}}}' ;;
        *first_run*) say '{"first_ms":{"fwd":1000,"bwd":1000}}' ;;
        *digest*) say '{"outputs":{"dst":[1]}}' ;;
        *probe*) say '{"probe":{}}' ;;
        *signals*) say "{\"signals\":{\"in_use_bytes\":$kept}}" ;;
        *bwd*)
            ((kept += leak, age = (${EPOCHREALTIME/[.,]/} - start) / 1000))
            [[ -e crash && $decay != 0 ]] && exit 9
            say "{\"ms\":[$((100000 + decay * age))e-3]}" ;;
        *) say '{"ms":[100]}' ;;
    esac
done
)sh";
        std::filesystem::permissions(folder.write(file, script), std::filesystem::perms::owner_all);
    }

    /// Each as its kind, and the side that has it.
    static std::vector<std::string> claims_in(const nlohmann::json& report) {
        std::vector<std::string> claims;
        for (const auto& finding : report.at("findings")) {
            if (finding.contains("side")) {
                claims.push_back(finding["kind"].get<std::string>() + " " +
                                 finding["side"].get<std::string>());
            }
        }
        return claims;
    }

    static std::vector<std::string> rows_in(const nlohmann::json& report) {
        std::vector<std::string> passes;
        for (const auto& change : report.at("changes")) passes.push_back(change["pass"]);
        return passes;
    }

    /// Commits c0 to c3, of which c2 brings a leak.
    void make_leaking_commits() const {
        folder.write("repo/backlash.toml",
                     "build = 'cp source worker'\nartifact = 'worker'\nduration = '2s'\n");
        for (int commit = 0; commit < 4; ++commit) {
            write_aging_worker("repo/source", 0, commit >= 2 ? 5000 : 0);
            commit_all();
            in_repository(fmt::format("git tag c{}", commit));
        }
    }
};

TEST_F(PairedSoaking, AModelHasRowsForItsStepItsDriftItsPhasesAndItsLayers) {
    const Outcome outcome = shell(
        "backlash compare system system --model mlp --batch 4 --data synthetic --budget 1s --duration 1s "
        "--threshold 50% --record r.jsonl --format json --threads 1");
    const nlohmann::json report = outcome.json();
    EXPECT_EQ(report["cases"][0]["id"], "mlp,batch=4");
    EXPECT_THAT(rows_in(report), testing::IsSupersetOf({"step", "drift", "forward", "backward", "update",
                                                        "dense1 fwd", "dense2 bwd_data"}));
    EXPECT_THAT(report["comparison"]["unchecked"], IsEmpty());
    EXPECT_GT(report["memory_changes"][0]["new"]["peak_bytes"], 1e7);
    EXPECT_TRUE(report["soaks"][0]["base"]["signals"].contains("denormal_weights"));
    EXPECT_THAT(shell("backlash report r.jsonl --format html").out,
                HasSubstr("Both sides of mlp,batch=4 over time"));
}

TEST_F(PairedSoaking, DriftAndALeakOfTheNewSideFailAsARegressionDoes) {
    write_aging_worker("old", 0, 0);
    write_aging_worker("new", 20, 5000);
    const Outcome outcome =
        shell("backlash compare old new --duration 3s --threshold 10% --record r.jsonl --format json");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(claims_in(outcome.json()), ElementsAre("drift new", "memory new"));
    EXPECT_EQ(outcome.json()["memory_changes"][0]["new"]["bytes_per_step"], 5000);
    EXPECT_EQ(outcome.json()["findings"][0]["where"][0]["pass"], "bwd");
    EXPECT_EQ(shell("backlash report r.jsonl --fail-on regression").status, 1);
    EXPECT_EQ(shell("backlash report r.jsonl --fail-on none").status, 0);
}

TEST_F(PairedSoaking, ALeakOfBothSidesIsReportedAndFailsNothing) {
    write_aging_worker("worker", 0, 5000);
    const Outcome outcome =
        shell("backlash compare worker worker --duration 2s --fail-on regression,memory --format json");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(claims_in(outcome.json()), ElementsAre("memory both"));
}

TEST_F(PairedSoaking, APlainComparisonSeesAPassThatLeaks) {
    write_aging_worker("old", 0, 0);
    write_aging_worker("new", 0, 5000);
    const Outcome outcome = shell("backlash compare old new --format json");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(claims_in(outcome.json()), ElementsAre("memory new"));
    EXPECT_EQ(outcome.json()["findings"][0]["pass"], "bwd");
}

TEST_F(PairedSoaking, WhatWasMeasuredBeforeASideCrashedIsReported) {
    write_aging_worker("old", 0, 0);
    write_aging_worker("new", 1, 0);
    const auto process =
        start("backlash compare old new --duration 1h --threshold 90% --record r.jsonl --format json");
    ASSERT_TRUE(eventually([&] { return contains(contents("r.jsonl"), "paired_stretch"); }));
    folder.write("crash", "");
    const Outcome outcome = finish(*process);
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.json()["cases"][0]["error"].get<std::string>(),
                HasSubstr("on the new side, the worker exited with status 9"));
    EXPECT_EQ(outcome.json()["soaks"][0]["is_whole"], false);
}

TEST_F(PairedSoaking, SidesThatCannotStayAliveOrTrainAreRefused) {
    write_aging_worker("worker", 0, 0);
    folder.write("a.json", "{}");
    for (const auto& [line, reason] :
         {std::pair("a.json a.json --duration 1m", "saved results do not run"),
          {"$(command -v backlash-bench) $(command -v backlash-bench) --duration 1m", "ends after each run"},
          {"worker worker --model mlp --data synthetic", "these sides have cases of their own"},
          {"system system --model gpt", "the model cannot be 'gpt'"},
          {"system system --batch 8", "--batch is for a model"}}) {
        const Outcome outcome = shell(std::string("backlash compare ") + line);
        EXPECT_EQ(outcome.status, 2) << line;
        EXPECT_THAT(outcome.err, HasSubstr(reason));
    }
}

TEST_F(PairedSoaking, BisectAndBackfillNameTheCommitThatBroughtALeak) {
    make_leaking_commits();
    const nlohmann::json bisected = in_repository("backlash bisect c0 c3 --format json").json();
    EXPECT_EQ(bisected["culprit"], id_of("c2"));
    EXPECT_EQ(bisected["bisect"]["metric"], "memory");
    const nlohmann::json filled = in_repository("backlash history backfill c0..c3 --format json").json();
    EXPECT_THAT(claims_in(filled), ElementsAre("memory new"));
    EXPECT_EQ(filled["findings"][0]["commit"], id_of("c2"));
    const Outcome shown = in_repository("backlash history show");
    EXPECT_EQ(shown.status, 1);
    EXPECT_THAT(shown.out, HasSubstr("each step keeps 4.88 KiB, against nothing before"));
}

}  // namespace
}  // namespace backlash::cli
