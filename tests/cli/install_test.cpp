#include "tests/cli/made_up_workers.hpp"

namespace backlash::cli {
namespace {

/// Installed, and then moved, so that no path from the install can be at work.
class Installed : public MadeUpWorkers {
protected:
    void SetUp() override {
        const Outcome installed = shell(
            fmt::format("cmake --install {} --prefix first && mv first prefix", shell_word(BUILD_FOLDER)));
        ASSERT_EQ(installed.status, 0) << installed.err;
    }

    /// Gives what a project that has the header in this way prints.
    Outcome build_worker(const std::string& way) const {
        folder.write(
            "own/CMakeLists.txt",
            fmt::format("cmake_minimum_required(VERSION 3.25)\nproject(own CXX)\n{}\n"
                        "add_executable(own ../prefix/share/doc/backlash/examples/transpose_worker.cpp)\n"
                        "target_link_libraries(own backlash::worker)\n",
                        way));
        return shell(
            R"(cmake -S own -B own/build -DCMAKE_PREFIX_PATH="$PWD/prefix" && cmake --build own/build)");
    }

    std::string completions(const std::string& line) const {
        return trimmed(
            shell(
                fmt::format(
                    R"(. prefix/share/bash-completion/completions/backlash; COMP_WORDS=(backlash {}); )"
                    R"(COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _backlash backlash "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; )"
                    R"(echo "${{COMPREPLY[@]}}")",
                    line))
                .out);
    }
};

TEST_F(Installed, FindsItsWorkerSuitesAndProbeThroughALink) {
    shell("ln -s prefix/bin/backlash link");
    const Outcome run =
        shell("./link run --suite demo --filter binary --list && ./link run eltwise:8x8 --budget 1ms");
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(shell("./link watch --output w.json -- sleep 0.3; jq .job.was_given_probe w.json").out,
              "true\n");
    EXPECT_EQ(shell("./link --version").out, "backlash " BACKLASH_VERSION "\n");
}

TEST_F(Installed, HasTheSourcesOfTheAdapter) {
    const Outcome checked = shell("cd prefix/share/backlash/source && c++ -std=c++20 -M -I . -I " +
                                  shell_word(ONEDNN_HEADERS) + " kernels/adapter/*.cpp");
    EXPECT_EQ(checked.status, 0) << checked.err;
}

TEST_F(Installed, GivesTheHeaderToFindPackage) {
    const Outcome built = build_worker("find_package(backlash 0.1 REQUIRED)");
    EXPECT_EQ(built.status, 0) << built.err;
}

TEST_F(Installed, GivesTheHeaderAloneToFetchContent) {
    shell(fmt::format("mkdir repo && cp -r {0}/CMakeLists.txt {0}/include repo", shell_word(SOURCE_FOLDER)));
    commit_all();
    const Outcome built = build_worker(
        "include(FetchContent)\nFetchContent_Declare(backlash GIT_REPOSITORY "
        "\"file://${CMAKE_SOURCE_DIR}/../repo\" "
        "GIT_TAG HEAD)\nFetchContent_MakeAvailable(backlash)");
    EXPECT_EQ(built.status, 0) << built.err;
}

TEST_F(Installed, HasAManPageWithEveryOption) {
    const Outcome page = shell("groff -man -ww -Tascii -P-cbou prefix/share/man/man1/backlash.1");
    EXPECT_EQ(page.err, "");
    EXPECT_THAT(page.out, AllOf(HasSubstr("backlash history backfill [OPTION...] RANGE"),
                                HasSubstr("--sbatch OPTIONS"), HasSubstr("--build 'make worker'")));
}

TEST_F(Installed, CompletesCommandsFlagsAndValues) {
    EXPECT_EQ(completions("co"), "compare");
    EXPECT_EQ(completions("history a"), "add accept");
    EXPECT_EQ(completions("history accept --u"), "--undo");
    EXPECT_EQ(completions("run --suite res"), "resnet50");
    EXPECT_EQ(completions("run --sweep = t"), "threads");
    EXPECT_EQ(completions("explain --format ht"), "html");
    EXPECT_EQ(completions("explain r"), "");
    EXPECT_EQ(completions("watch -- ls --f"), "");
}

}  // namespace
}  // namespace backlash::cli
