#include "tests/cli/made_up_workers.hpp"

namespace backlash::cli {
namespace {

/// The worker's backward pass takes what the build has put into the file `ms` beside it.
class Builds : public MadeUpWorkers {
protected:
    void SetUp() override {
        write_worker("repo/source", R"sh($(cat "$(dirname "$0")/ms"))sh");
        folder.write("gitconfig",
                     "[user]\nname = test\nemail = test@example.org\n[protocol \"file\"]\nallow = always\n");
        run("git init -q");
    }

    Outcome run(const std::string& line) const {
        return shell(
            "export TOP=$PWD GIT_CONFIG_GLOBAL=$PWD/gitconfig; save() { git add -A && git commit "
            "--allow-empty -qm \"$1\" && git tag \"$1\"; }; cd repo && " +
            line);
    }

    void prepare(const std::string& line) const {
        const Outcome outcome = run(line);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
    }

    void build_with(const std::string& command) const {
        folder.write("repo/backlash.toml",
                     "build = '''cp source worker && " + command + " '''\nartifact = 'worker'\n");
    }

    /// Of the base, and of the new side.
    std::vector<double> times_in(const std::string& line) const {
        const Outcome outcome = run(line + " --format json --record /dev/null");
        if (outcome.status > 1) {
            ADD_FAILURE() << outcome.err;
            return {};
        }
        const nlohmann::json change = outcome.json()["changes"][1];
        return {change["base_ms"], change["new_ms"]};
    }

    std::string repository_state() const { return shell("find repo -type f -exec cksum {} + | sort").out; }
    std::string leftovers() const {
        return shell("find cache/builds -mindepth 1 -type d; grep -rl hunter2 cache").out;
    }

    void make_c_program() const {
        folder.write("repo/main.c",
                     "#include <stdio.h>\n#include <ms.h>\nint main() { printf(\"%d\", MS * FACTOR); }\n");
        folder.write("repo/late/ms.h", "#define MS 200\n");
        folder.write(
            "repo/Makefile",
            "FACTOR ?= 1\nms: main.o\n\t$(CC) main.o -o main && ./main >ms\n"
            "main.o: main.c\n\t$(CC) -g -DFACTOR=$(FACTOR) -Iearly -I\"$(CURDIR)/late\" -c main.c\n");
        build_with("make");
    }

    void make_submodules() const {
        build_with("cp lib/deep/ms ms");
        prepare(R"(git init -q ../deep && git init -q ../lib && (cd ../deep && echo 200 >ms && save d0) &&
            (cd ../lib && git submodule -q add ../deep deep && save l0) &&
            git submodule -q add ../lib lib && git submodule -q update --init --recursive && save c0 &&
            (cd lib/deep && echo 300 >ms && save d1 && cd .. && save l1) && save c1)");
    }
};

TEST_F(Builds, AHeaderThatTheMakefileMissesIsSeenAndSoIsOneThatHidesIt) {
    make_c_program();
    prepare(
        "save c0 && sed -i s/200/1000/ late/ms.h && save c1 && mkdir early && echo '#define MS 50' "
        ">early/ms.h");
    EXPECT_THAT(times_in("backlash compare c0 c1"), ElementsAre(200, 1000));
    EXPECT_THAT(times_in("backlash compare c1 ."), ElementsAre(1000, 50));
}

TEST_F(Builds, APartialCloneAndASparseCheckoutAreBuiltWhole) {
    build_with("cp data/ms ms");
    prepare(
        "mkdir data && echo 200 >data/ms && save c0 && echo 300 >data/ms && save c1 && "
        "git config uploadpack.allowFilter true && git clone -q --filter=blob:none --sparse \"file://$PWD\" "
        "../thin");
    EXPECT_THAT(times_in("cd ../thin && backlash compare c0 c1"), ElementsAre(200, 300));
    EXPECT_THAT(times_in("cd ../thin && backlash compare c0 ."), ElementsAre(200, 300));
}

TEST_F(Builds, ARelativeSubmoduleUrlStartsFromTheUsersRemoteWhateverItsNameAndForm) {
    build_with("cp lib/ms ms");
    prepare(
        R"(git init -q ../lib && (cd ../lib && echo 200 >ms && save l0) && git submodule -q add ../lib lib &&
        save c0 && save c1 && git clone -q -o upstream . ../deep/named && git clone -q . ../deep/relative &&
        git -C ../deep/relative remote set-url origin ../../repo)");
    for (const std::string clone : {"named", "relative"}) {
        EXPECT_THAT(times_in("cd ../deep/" + clone + " && backlash compare c0 c1"), ElementsAre(200, 200))
            << clone;
    }
}

TEST_F(Builds, ASha256RepositoryWithASubmoduleAndItsOwnExclusionsIsBuilt) {
    build_with("touch excluded && ! git status --short | grep excluded && cp lib/ms ms");
    prepare(R"(rm -rf .git && for one in . ../lib; do git init -q --object-format=sha256 $one; done &&
        echo excluded >.git/info/exclude && (cd ../lib && echo 200 >ms && save l0) &&
        git submodule -q add ../lib lib && save c0 && echo 300 >lib/ms)");
    EXPECT_THAT(times_in("backlash compare c0 ."), ElementsAre(200, 300));
}

TEST_F(Builds, ARepositoryOfAnotherOwnerIsNamedAsSuchWithItsRemedy) {
    build_with("echo 200 >ms");
    prepare("save c0");
    const Outcome outcome = run("GIT_TEST_ASSUME_DIFFERENT_OWNER=1 backlash compare c0 c0");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("another user"), HasSubstr("--add safe.directory")));
}

TEST_F(Builds, OneDnnIsBuiltOnAllCpusWhateverTheKernelsThreads) {
    folder.write("tools/cmake", "#!/bin/sh\necho \"$@\" >>\"$TOP/calls\"\n");
    prepare("chmod +x ../tools/cmake && OMP_NUM_THREADS=999 PATH=$TOP/tools:$PATH sh " SOURCE_FOLDER
            "/cmake/onednn/build.sh");
    EXPECT_THAT(contents("calls"), HasSubstr("--parallel " + shell("nproc").out));
}

TEST_F(Builds, CommitsShareTheirObjectsButNotUnderOtherVariables) {
    make_c_program();
    prepare("save c0 && save c1 && save c2");
    EXPECT_THAT(times_in("FACTOR=3 backlash compare c0 c1"), ElementsAre(600, 600));
    EXPECT_THAT(shell("CCACHE_DIR=cache/ccache ccache --print-stats").out,
                HasSubstr("preprocessed_cache_hit\t1\n"));
    EXPECT_THAT(times_in("backlash compare c1 c2"), ElementsAre(200, 200));
}

TEST_F(Builds, ACompilerThatIsReplacedBehindItsNameIsSeen) {
    make_c_program();
    folder.write("tools/cc", "#!/bin/sh\nexec /usr/bin/gcc \"$@\" $(cat \"$TOP/flags\")\n");
    // A flag that the preprocessor does not show.
    folder.write("repo/late/ms.h", "#define MS ((char)200 > 0 ? 200 : 600)\n");
    prepare("chmod +x ../tools/cc && save c0 && save c1");
    const std::string compare = " >../flags; PATH=$TOP/tools:$PATH backlash compare c0 c1";
    EXPECT_THAT(times_in("echo -fwrapv" + compare), ElementsAre(600, 600));
    EXPECT_THAT(times_in("echo -funsigned-char" + compare), ElementsAre(200, 200));
}

TEST_F(Builds, WhatTheUsersOwnBuildLeftIsNotMeasured) {
    make_c_program();
    prepare(
        "save c0 && make -s && sed -i s/200/400/ late/ms.h && touch -d 2001-01-01 main.c late/ms.h && touch "
        "-d tomorrow ms main.o");
    EXPECT_THAT(times_in("backlash compare HEAD ."), ElementsAre(200, 400));
}

TEST_F(Builds, ABackfillMeasuresAgainOnceItsBuildsComeOutDifferently) {
    build_with("echo 200 >ms && echo \"# $ANYTHING\" >>worker");
    prepare("save c0 && save c1");
    const std::string backfill = "backlash history backfill c0..c1 --db ../h.db";
    prepare(backfill);
    EXPECT_THAT(run(backfill).err, HasSubstr("1 of 1 commit"));
    EXPECT_THAT(run("ANYTHING=1 " + backfill).err, Not(HasSubstr("measured before")));
    EXPECT_THAT(run("CXXFLAGS=-O1 " + backfill).err, Not(HasSubstr("measured before")));
}

TEST_F(Builds, NestedSubmodulesComeAtEachCommitsVersionWithTheirEditsAndWithoutTheirOrigins) {
    make_submodules();
    prepare("rm -rf ../lib ../deep && echo 400 >lib/deep/ms");
    const std::string before = repository_state();
    EXPECT_THAT(times_in("backlash compare c0 c1"), ElementsAre(200, 300));
    EXPECT_THAT(times_in("backlash compare HEAD ."), ElementsAre(300, 400));
    EXPECT_EQ(repository_state(), before);

    prepare("git submodule -q deinit -f lib");
    EXPECT_THAT(times_in("backlash compare c0 ."), ElementsAre(200, 300));
    prepare("git submodule -q update --init --recursive && git rm -qf lib && save c2");
    EXPECT_THAT(times_in("backlash compare c0 c1"), ElementsAre(200, 300));
}

TEST_F(Builds, ASubmoduleIsFetchedIfNoCloneHasItAndElseIsAnError) {
    make_submodules();
    prepare("cd .. && git clone -q repo clone");
    EXPECT_THAT(times_in("backlash compare c0 c0 --repo ../clone"), ElementsAre(200, 200));
    // Its second commit was never pushed.
    const Outcome lacking = run("backlash compare c0 c1 --repo ../clone");
    EXPECT_EQ(lacking.status, 3);
    EXPECT_THAT(lacking.err, AllOf(HasSubstr("the submodule lib at"), HasSubstr("is in no local clone")));
    EXPECT_EQ(shell("ls -A clone/lib").out, "");
}

TEST_F(Builds, UntrackedFilesKeepTheirModesAndAreGoneAfterwards) {
    build_with(
        "echo 200 >ms && if test -e .env; then stat -c %a .env .. ../.. ../../.. >\"$TOP/modes\"; eval "
        "\"$THEN\"; fi");
    prepare("save c0 && echo hunter2 >.env && chmod 600 .env");
    EXPECT_THAT(times_in("THEN='mkdir -p shut/in && chmod 500 shut' backlash compare HEAD ."),
                ElementsAre(200, 200));
    EXPECT_EQ(contents("modes"), "600\n700\n700\n700\n");
    EXPECT_EQ(leftovers(), "");
    EXPECT_EQ(run("THEN=false backlash compare HEAD .").status, 3);
    EXPECT_EQ(leftovers(), "");
    EXPECT_EQ(run("THEN='kill -INT $(ps -o ppid= $PPID); sleep 60' backlash compare HEAD .").status, 130);
    EXPECT_EQ(leftovers(), "");

    run("THEN='kill -KILL $(ps -o ppid= $PPID)' backlash compare HEAD .");
    EXPECT_THAT(leftovers(), HasSubstr(".env"));
    folder.write("cache/builds/0123456789abcdef/checkouts/1/tree/.env", "hunter2");
    prepare("backlash compare HEAD HEAD");
    EXPECT_EQ(leftovers(), "");
}

TEST_F(Builds, AnIgnoredFileIsCopiedOnlyIfTheBuildNeedsIt) {
    build_with("echo 200 >ms");
    prepare("echo '*.local' >.gitignore && save c0 && echo 300 >ms.local && echo hunter2 >key.local");
    build_with("! test -e key.local && cp ms.local ms");
    EXPECT_THAT(times_in("backlash compare HEAD ."), ElementsAre(200, 300));
}

TEST_F(Builds, AFolderThatBecameALinkIsNotWrittenThrough) {
    build_with("cp data/ms ms");
    prepare(
        R"(mkdir data && echo 200 >data/ms && save c0 && mv data ../data && echo 300 >../data/ms && ln -s "$TOP/data" data)");
    EXPECT_THAT(times_in("backlash compare HEAD ."), ElementsAre(200, 300));
    EXPECT_EQ(contents("data/ms"), "300\n");
}

TEST_F(Builds, EachCommitIsBuiltInItsOwnWayButTheBasesArtifactIsMeasured) {
    build_with("echo 200 >ms");
    prepare("save c0");
    write_worker("repo/decoy", "200");
    folder.write("repo/backlash.toml", "build = 'cp source worker && echo 300 >ms'\nartifact = 'decoy'\n");
    prepare("save c1");
    EXPECT_THAT(times_in("backlash compare c0 c1"), ElementsAre(200, 300));
    folder.write("repo/backlash.toml", "build = 'cp source renamed && echo 400 >ms'\nartifact = 'renamed'\n");
    EXPECT_THAT(times_in("backlash compare c0 ."), ElementsAre(200, 400));
}

}  // namespace
}  // namespace backlash::cli
