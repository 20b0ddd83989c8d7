// What large machines, containers and other OpenMP runtimes bring.

#include <set>

#include "tests/cli/program.hpp"

namespace backlash::cli {
namespace {

class Servers : public Program {
protected:
    bool has_two_cpus() const { return to_integer(trimmed(shell("nproc").out)) >= 2; }

    /// For each thread, in a run on two.
    std::set<std::vector<int>> masks_under(const std::string& variables) const {
        const Outcome outcome =
            shell("ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 " + variables +
                  " backlash run eltwise:64x512 --threads 2 --budget 10ms --no-remedies --format json");
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        const nlohmann::json report = outcome.json();
        std::set<std::vector<int>> masks;
        for (const auto& thread : report["cases"][0]["passes"]["fwd"]["probe"]["threads"]) {
            masks.insert(thread["allowed_cpus"].get<std::vector<int>>());
        }
        return masks;
    }
};

TEST_F(Servers, ThreadsThatOpenMpMakesAnewInAUsersWorkerDoNotShareOneCpu) {
    if (!has_two_cpus()) GTEST_SKIP() << "there is one CPU";
    const std::string worker = shell_word(SHRINKING_WORKER);
    const Outcome outcome =
        shell("backlash compare " + worker + " " + worker + " --threads 2 --budget 1ms --format json");
    EXPECT_EQ(outcome.json()["cases"][0].value("error", ""), "");
}

TEST_F(Servers, LlvmsOpenMpCanBePreloadedWithOrWithoutItsOwnAffinity) {
    if (!has_two_cpus()) GTEST_SKIP() << "there is one CPU";
    EXPECT_EQ(masks_under("LD_PRELOAD=libomp.so.5").size(), 2);
    EXPECT_EQ(masks_under("LD_PRELOAD=libomp.so.5 KMP_AFFINITY=granularity=fine,compact").size(), 2);
    EXPECT_EQ(masks_under("KMP_AFFINITY=granularity=fine,compact").size(), 2);
}

TEST_F(Servers, ALibraryWithAnOpenMpOfItsOwnHasItsThreadsOnDifferentCpus) {
    if (!has_two_cpus()) GTEST_SKIP() << "there is one CPU";
    EXPECT_EQ(masks_under("LD_PRELOAD=" + shell_word(OWN_OPENMP)).size(), 2);
}

TEST_F(Servers, AMadeUpTopologyIsDescribedAndNotPinnedTo) {
    const Outcome outcome = shell(
        "HWLOC_SYNTHETIC='pack:2 core:64 pu:1' backlash run eltwise:8x8 --threads 2 --budget 10ms "
        "--no-remedies --format json");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.json()["context"]["machine"]["cpus"].size(), 128);
    EXPECT_TRUE(outcome.json()["context"]["pinned_to"].empty());
}

TEST_F(Servers, RealThreadsAreNotPlacedOnAMadeUpTopology) {
    if (!has_two_cpus()) GTEST_SKIP() << "there is one CPU";
    const Outcome outcome = shell("HWLOC_SYNTHETIC='pack:1 core:1 pu:256' backlash doctor --threads 2");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("made up"), Not(HasSubstr("threads ran on"))));
}

TEST_F(Servers, ASoakOfManyThreadsNeedsNoMoreDescriptors) {
    const Outcome outcome = shell(
        "ulimit -n 64 && OMP_WAIT_POLICY=passive backlash soak --model mlp --data synthetic --threads 32 "
        "--steps 5 "
        "--no-experiments --format json");
    EXPECT_EQ(outcome.json()["training"].value("steps", 0), 5) << outcome.err;
    EXPECT_FALSE(outcome.json()["training"].contains("error"));
}

TEST_F(Servers, ASoaksSnapshotsAreNoFiles) {
    const Outcome outcome =
        shell("ulimit -f 1024 && backlash soak --model mlp --data synthetic --steps 5 --format json");
    EXPECT_EQ(outcome.json()["training"].value("steps", 0), 5) << outcome.err;
    EXPECT_FALSE(outcome.json()["training"].contains("error"));
}

TEST_F(Servers, TheProbesMemoryIsNoFile) {
    const Outcome outcome =
        shell("ulimit -f 1024 && backlash watch --flush-denormals -- " + shell_word(SMALL_JOB) + " once");
    EXPECT_EQ(outcome.out, "flushed\n") << outcome.err;
}

}  // namespace
}  // namespace backlash::cli
