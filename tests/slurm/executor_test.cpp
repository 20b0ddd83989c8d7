// Against the real Slurm of cluster.sh.

#include <csignal>

#include "base/masking.hpp"
#include "tests/cli/made_up_workers.hpp"

namespace backlash::cli {
namespace {

class OnSlurm : public MadeUpWorkers {
protected:
    static constexpr const char* compare =
        "backlash compare old new --executor slurm --shards 2 --format json --record r.jsonl ";

    /// With the cases a to f. On reaching one, the new worker logs it and runs the test's own command.
    void write_sides(const std::string& on_each_case) const {
        write_worker("old", "200", "'a b c d e f'");
        write_worker("new", "300", "'a b c d e f'");
        folder.write("on-case", "echo $1 $SLURMD_NODENAME $SLURM_JOB_ID >>visits\n" + on_each_case);
    }

    void TearDown() override { EXPECT_EQ(shell("squeue --noheader").out, ""); }

    /// The first job that got to the case.
    std::string await_job_at(const std::string& id) const {
        std::string job;
        EXPECT_TRUE(eventually([&] {
            const std::vector<std::string> jobs = visits(id, 2);
            job = jobs.empty() ? "" : jobs.front();
            return !job.empty();
        }));
        return job;
    }

    /// The different nodes (field 1) or jobs (field 2) that worked on a case.
    std::vector<std::string> visits(const std::string& id, std::size_t field) const {
        std::vector<std::string> found;
        for (const std::string& line : words(contents("visits"), "\n")) {
            const std::vector<std::string> fields = words(line);
            if (fields.size() == 3 && fields[0] == id && !is_one_of(fields[field], found)) {
                found.push_back(fields[field]);
            }
        }
        return found;
    }

    /// Apart from the shell's own output, which a second command would overwrite.
    std::unique_ptr<experiments::Process> start_launcher() const {
        return start(std::string("exec ") + compare + ">report.json 2>notes");
    }

    void expect_each_case_once() const {
        const auto report = nlohmann::json::parse(contents("report.json"));
        std::vector<std::string> slower;
        for (const auto& change : report["changes"]) {
            if (change["verdict"] == "slower") slower.push_back(change["case"]);
        }
        EXPECT_THAT(slower, ElementsAre("a", "b", "c", "d", "e", "f"));
        EXPECT_EQ(report["changes"].size(), 12);
        EXPECT_EQ(report["complete"], true);
    }
};

constexpr const char* wait_at_c_and_d = "case $1 in c | d) until [ -e go ]; do sleep 0.1; done ;; esac";

TEST_F(OnSlurm, ATaskThatIsCancelledGoesOnAndEveryCaseIsReportedOnce) {
    write_sides(wait_at_c_and_d);
    const auto launcher = start_launcher();
    await_job_at("d");
    const std::string job = await_job_at("c");
    EXPECT_NE(visits("c", 1), visits("d", 1));
    // By its place in the array, since the last task's id is that of them all.
    const std::string task =
        trimmed(shell("squeue --noheader --format '%A %i' | awk '$1 == " + job + " {print $2}'").out);
    ASSERT_EQ(shell("scancel " + task).status, 0);
    EXPECT_TRUE(eventually([&] { return visits("c", 2).size() == 2; }));
    folder.write("go", "");

    EXPECT_EQ(finish(*launcher).status, 1) << contents("notes");
    expect_each_case_once();
    EXPECT_THAT(contents("notes"), HasSubstr("Shard 1/2 was cut short, and is run again"));
    EXPECT_EQ(visits("a", 2).size(), 1);
    EXPECT_EQ(shell("backlash report r.jsonl --format json").out, contents("report.json"));
    EXPECT_EQ(shell("ls .backlash/slurm").out, "");
}

TEST_F(OnSlurm, ALauncherThatWasKilledIsTakenOverWithItsJobs) {
    write_sides(wait_at_c_and_d);
    auto launcher = start_launcher();
    await_job_at("c");
    await_job_at("d");
    EXPECT_THAT(shell(compare).err, HasSubstr("another backlash"));
    launcher.reset();
    launcher = start_launcher();
    EXPECT_TRUE(eventually([&] { return contains(contents("notes"), "2 are in the queue"); }));
    folder.write("go", "");
    EXPECT_EQ(finish(*launcher).status, 1) << contents("notes");
    expect_each_case_once();
    EXPECT_EQ(visits("c", 2).size(), 1);
}

TEST_F(OnSlurm, CtrlCCancelsTheJobsAndTheSameCommandGoesOn) {
    write_sides(wait_at_c_and_d);
    const auto launcher = start_launcher();
    await_job_at("c");
    await_job_at("d");
    kill(launcher->id(), SIGINT);
    EXPECT_EQ(finish(*launcher).status, 130);
    EXPECT_EQ(shell("squeue --noheader").out, "");
    EXPECT_EQ(nlohmann::json::parse(contents("report.json"))["changes"].size(), 4);

    folder.write("go", "");
    EXPECT_EQ(finish(*start_launcher()).status, 1) << contents("notes");
    expect_each_case_once();
    EXPECT_EQ(visits("b", 2).size(), 1);
}

TEST_F(OnSlurm, AShardThatAlwaysDiesIsGivenUpWithStatus3) {
    write_sides("[ $1 != b ] || kill -KILL $2");
    const Outcome run = shell(compare);
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.err, HasSubstr("given up"));
    EXPECT_EQ(visits("b", 2).size(), 3);
    EXPECT_EQ(run.json()["shards"]["missing"], nlohmann::json::array({2}));
    EXPECT_EQ(run.json()["changes"].size(), 6);

    // What the shard that succeeded measured is of a side that is gone.
    folder.write("on-case", "");
    write_worker("new", "200.0", "'a b c d e f'");
    const Outcome mended = shell(compare);
    EXPECT_EQ(mended.status, 0) << mended.err;
    EXPECT_THAT(mended.err, HasSubstr("starts afresh"));
}

TEST_F(OnSlurm, AResubmissionThatIsRefusedCostsOnlyItsShard) {
    write_sides("[ $1 != b ] || kill -KILL $2");
    folder.write("bin/sbatch", "#!/bin/sh\nmkdir submitted && exec /usr/bin/sbatch \"$@\"\n");
    const Outcome run = shell(std::string("chmod +x bin/sbatch; PATH=$PWD/bin:$PATH ") + compare);
    EXPECT_EQ(run.status, 3);
    EXPECT_EQ(run.json()["changes"].size(), 6);
}

TEST_F(OnSlurm, BadInputIsNotTriedAgain) {
    write_sides("");
    const Outcome refused = shell(std::string(compare) + "nothing");
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err,
                AllOf(HasSubstr("neither side has the case 'nothing'"), Not(HasSubstr("run again"))));
    EXPECT_THAT(shell(std::string(compare) + "--sbatch '--partition nowhere'").err,
                HasSubstr("nvalid partition"));
    EXPECT_FALSE(std::filesystem::exists(folder.path() / "r.jsonl"));
}

TEST_F(OnSlurm, RunsRealKernelsWhereSbatchIsToldTo) {
    const Outcome run = shell(
        "mkdir 5%a && cd 5%a && backlash run eltwise:8x8 ip:mb4ic8oc8 --budget 1ms --no-remedies --threads 1 "
        "--format json "
        "--executor slurm --sbatch=--exclude=node1");
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(run.json()["cases"][1]["passes"].size(), 3);
    EXPECT_EQ(run.json()["context"]["threads"], 1);
    EXPECT_EQ(run.json()["shards"]["runs"][0]["host"], host_alias("node2"));
    EXPECT_EQ(run.json()["shards"]["runs"][1]["host"], host_alias("node2"));
}

TEST_F(OnSlurm, ComparesRevisionsAndFillsAHistoryOnce) {
    make_commits({"100", "100", "broken", "100", "120", "120"});
    EXPECT_THAT(verdicts_in(in_repository("backlash compare c0 . --executor slurm --shards 2 --format json")),
                ElementsAre("same", "slower"));

    const std::string backfill = "backlash history backfill c0..c5 --executor slurm --shards 2 --format json";
    const Outcome filled = in_repository(backfill);
    ASSERT_EQ(filled.status, 0) << filled.err;
    EXPECT_EQ(filled.json()["findings"][0]["commit"], id_of("c4"));
    EXPECT_THAT(filled.err, HasSubstr("no result for 1 commit"));
    const std::string timings = in_repository("backlash history export").out;
    EXPECT_EQ(in_repository(backfill).status, 0);
    EXPECT_EQ(in_repository("backlash history export").out, timings);
}

}  // namespace
}  // namespace backlash::cli
