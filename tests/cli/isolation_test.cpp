#include <unistd.h>

#include <csignal>

#include "tests/cli/program.hpp"

namespace backlash::cli {
namespace {

/// As a user who is not root, in a folder of that user's.
class Isolating : public Program {
protected:
    void SetUp() override {
        folder.write("best.pt", "weeks of training");
        folder.write("runs/log", "first\n");
        folder.write("runs/old", "old");
        folder.write("scratch/.keep", "");
        // The build may lie where only root can go.
        ASSERT_EQ(shell(fmt::format("cmake --install {} --prefix ours && cp {} {} ours/bin",
                                    shell_word(BUILD_FOLDER), shell_word(PROFILED_JOB), shell_word(REFUSING)))
                      .status,
                  0);
        if (geteuid() == 0) shell("chown -R nobody:nogroup .");
        if (shell(as_user("unshare --map-root-user --mount --net true")).status != 0) {
            GTEST_SKIP() << "the kernel refuses user namespaces";
        }
    }

    static std::string as_user(const std::string& command) {
        return std::string(
                   R"(exec env HOME="$PWD" TMPDIR="$PWD/scratch" PATH="$PWD/ours/bin:/usr/bin:/bin" )") +
               (geteuid() == 0 ? "setpriv --reuid nobody --regid nogroup --clear-groups " : "") + command;
    }

    static std::string profiling(const std::string& script, const std::string& flags = "") {
        return fmt::format("backlash profile --format json --record /dev/null --steps 3 {} -- sh -ec {}",
                           flags, shell_word(script));
    }

    std::string files() const {
        return shell("find best.pt runs scratch -type f -printf '%p %m %T@ ' -exec cksum {} ';' | sort").out;
    }
};

constexpr const char* vandal =
    "echo 30 seconds >best.pt; echo more >>runs/log; rm runs/old; mkdir new; "
    "echo x >new/file; chmod 0 new; cat runs/log; exec profiled_job alone";

TEST_F(Isolating, TheJobSeesItsOwnChangesAndTheUserNone) {
    const std::string before = files();
    const Outcome outcome = shell(as_user(profiling(vandal)));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("private view"), HasSubstr("first\nmore\n")));
    EXPECT_EQ(files(), before);
    EXPECT_FALSE(std::filesystem::exists(folder.path() / "new"));
    EXPECT_THAT(outcome.json()["profile"]["discarded"],
                testing::IsSupersetOf({"best.pt", "runs/log", "runs/old"}));
}

TEST_F(Isolating, SoDoesAJobOfTheUserWhoRunsTheTests) {
    const std::string before = files();
    EXPECT_EQ(shell(R"(PATH="$PATH:$PWD/ours/bin" )" + profiling(vandal)).status, 0);
    EXPECT_EQ(files(), before);
}

TEST_F(Isolating, AMountBelowTheFolderIsSeenAndSpared) {
    folder.write("job.sh", "mount -t tmpfs data runs; echo kept >runs/data; " +
                               profiling("cat runs/data best.pt; echo lost >runs/data; echo lost >best.pt") +
                               " >/dev/null; cat runs/data");
    const Outcome outcome = shell(as_user("unshare --map-root-user --mount sh -e job.sh"));
    EXPECT_THAT(outcome.err, HasSubstr("kept\nweeks of training"));
    EXPECT_EQ(outcome.out, "kept\n");
    EXPECT_EQ(contents("best.pt"), "weeks of training");
}

TEST_F(Isolating, TheJobHasANetworkOfItsOwnUnlessItIsGivenOurs) {
    const std::string ours = std::filesystem::read_symlink("/proc/self/ns/net");
    const std::string script = "readlink /proc/self/ns/net; echo Network is unreachable; exit 1";
    const Outcome own = shell(as_user(profiling(script)));
    EXPECT_THAT(own.err, AllOf(HasSubstr("net:["), Not(HasSubstr(ours))));
    EXPECT_THAT(own.json()["profile"]["missing"].dump(), HasSubstr("--network"));
    EXPECT_THAT(shell(as_user(profiling(script, "--network"))).err, HasSubstr(ours));
}

TEST_F(Isolating, InPlaceTheJobWritesTheUsersFiles) {
    EXPECT_EQ(shell(as_user(profiling("echo 30 seconds >best.pt", "--in-place"))).status, 0);
    EXPECT_EQ(contents("best.pt"), "30 seconds\n");
}

TEST_F(Isolating, KillingUsLeavesNoProcessAndNoFile) {
    const std::string before = files();
    const auto ours =
        start(as_user(profiling("echo lost >best.pt; setsid sleep 600 & echo \"job $$ $! \"; wait")));
    ASSERT_TRUE(eventually([&] { return contains(contents("stderr"), " \n"); }));
    const std::string said = contents("stderr");
    const std::vector<std::string> ids = words(said.substr(said.rfind("job ")));
    kill(ours->id(), SIGKILL);
    EXPECT_TRUE(eventually([&] {
        return kill(std::stoi(ids.at(1)), 0) != 0 && kill(std::stoi(ids.at(2)), 0) != 0 && files() == before;
    }));
}

TEST_F(Isolating, WhereTheKernelRefusesTheJobIsTheUsersToEnd) {
    const auto ours =
        start(as_user("refusing namespaces " + profiling("profiled_job alone stop; echo whole >best.pt")));
    EXPECT_TRUE(eventually([&] { return contains(contents("stderr"), "The job goes on"); }));
    EXPECT_THAT(contents("stdout"), HasSubstr(R"("isolation": "refused")"));
    folder.write("stop", "");
    EXPECT_EQ(finish(*ours).status, 0);
    EXPECT_EQ(contents("best.pt"), "whole\n");
}

}  // namespace
}  // namespace backlash::cli
