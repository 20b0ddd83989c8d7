#include "probes/machine/topology.hpp"
#include "tests/cli/program.hpp"

namespace backlash::cli {
namespace {

constexpr const char* quick_run = "backlash run ip:mb8ic64oc64 --no-remedies --budget 1ms --format json";

TEST_F(Program, DoctorShowsTheMachineAndItsReportComesAgain) {
    const Outcome doctor = shell("backlash doctor --record d.jsonl");
    ASSERT_EQ(doctor.status, 0) << doctor.err;
    for (const char* topic :
         {"noise", "denormals", "topology", "roofline", "counters", "allocator", "ran on CPU"}) {
        EXPECT_THAT(doctor.out, HasSubstr(topic));
    }
    EXPECT_EQ(shell("backlash report d.jsonl").out, doctor.out);
}

TEST_F(Program, HonoursTasksetAndRunsWhereItPinned) {
    const int cpu = probes::Topology().cpus().back().number;
    const auto report = shell("taskset -c " + std::to_string(cpu) + " " + quick_run).json();
    EXPECT_EQ(report["context"]["threads"], 1);
    EXPECT_EQ(report["context"]["pinned_to"], nlohmann::json::array({cpu}));
    EXPECT_EQ(report["cases"][0]["passes"]["fwd"]["probe"]["threads"][0]["cpu"], cpu);

    const auto crowded = shell("taskset -c " + std::to_string(cpu) + " " + quick_run + " --threads 3").json();
    EXPECT_EQ(crowded["findings"][0]["causes"][0]["cause"], "oversubscription");
}

TEST_F(Program, ReadsEachAllocatorAndCountsAllocationsInIt) {
    for (const auto& [name, library] : Named<std::string>{
             {"glibc", ""}, {"jemalloc", "libjemalloc.so.2"}, {"tcmalloc", "libtcmalloc_minimal.so.4"}}) {
        const auto probe =
            shell("LD_PRELOAD=" + library + " " + quick_run).json()["cases"][0]["passes"]["fwd"]["probe"];
        EXPECT_EQ(probe["allocator"]["name"], name);
        EXPECT_GT(probe["allocator"]["in_use_bytes"], 64 * 64 * 4);
        EXPECT_GE(probe["allocator"]["held_bytes"], probe["allocator"]["in_use_bytes"]);
        EXPECT_GT(probe["allocations"], 0) << name;
    }
}

TEST_F(Program, WorksWithoutPapi) {
    const Outcome run = shell(std::string("LIBPFM_FORCE_PMU=none ") + quick_run);
    ASSERT_EQ(run.status, 0) << run.err;
    const auto forward = run.json()["cases"][0]["passes"]["fwd"];
    // The kernel counts instead, unless it refuses too.
    EXPECT_NE(forward["counters"].contains("task_clock_ms"),
              contains(forward["probe"]["absent"].value("task_clock_ms", ""), "PAPI"));
}

TEST_F(Program, AnUnoptimisedLibraryIsReportedBeforeAnyNumber) {
    const Outcome run =
        shell("LD_PRELOAD=" + shell_word(UNOPTIMISED_LIBRARY) + " backlash run ip:ic8oc8 --budget 1ms");
    EXPECT_THAT(run.out, testing::StartsWith("WARNING  this is a debug build"));
    EXPECT_THAT(run.err, AllOf(testing::StartsWith("warning: this is a debug build"), HasSubstr("libdnnl")));
}

class OtherPrefix : public Program {
protected:
    /// A prefix with a copy of the library, and links to whatever lies beside it and it may need.
    std::filesystem::path install_copy(const std::string& name) const {
        namespace fs = std::filesystem;
        const fs::path original = fs::canonical(ONEDNN_LIBRARY);
        const fs::path lib = folder.path() / "prefix/lib";
        fs::create_directories(lib);
        fs::copy_file(original, lib / name);
        fs::create_symlink(name, lib / "libdnnl.so");
        fs::create_symlink(name, lib / original.stem());
        for (const char* runtime : {"libstdc++.so.6", "libgomp.so.1", "libgcc_s.so.1"}) {
            if (fs::exists(original.parent_path() / runtime)) {
                fs::create_symlink(original.parent_path() / runtime, lib / runtime);
            }
        }
        return fs::canonical(lib / name);
    }
};

TEST_F(OtherPrefix, OfTheSameVersionNeedsNoBuild) {
    const auto library = install_copy(std::filesystem::canonical(ONEDNN_LIBRARY).filename());
    const Outcome run = shell(std::string(quick_run) + " --onednn prefix");
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(run.json()["context"]["worker"]["library"]["path"], library.string());
    EXPECT_FALSE(std::filesystem::exists(folder.path() / "cache"));

    const Outcome usurped = shell("LD_LIBRARY_PATH=prefix/lib LD_PRELOAD=" + shell_word(ONEDNN_LIBRARY) +
                                  " " + quick_run + " --onednn prefix");
    EXPECT_EQ(usurped.status, 3);
    EXPECT_THAT(usurped.err, HasSubstr("but the worker loaded"));
}

TEST_F(OtherPrefix, OfAnUnknownVersionGetsAnAdapterBuiltOnce) {
    const auto library = install_copy("libdnnl.so.patched");
    EXPECT_THAT(shell(std::string(quick_run) + " --onednn prefix").err,
                HasSubstr("has no include/oneapi/dnnl/dnnl.hpp"));

    std::filesystem::create_directories(folder.path() / "prefix/include/oneapi");
    std::filesystem::copy(ONEDNN_HEADERS "/oneapi/dnnl", folder.path() / "prefix/include/oneapi/dnnl");
    const std::string line = std::string(quick_run) + " --onednn prefix";
    const Outcome first = shell(line);
    ASSERT_EQ(first.status, 0) << first.err;
    EXPECT_THAT(first.err, HasSubstr("Compiling an adapter"));
    const Outcome second = shell(line);
    EXPECT_THAT(second.err, Not(HasSubstr("Compiling an adapter")));
    EXPECT_EQ(second.json()["context"]["worker"]["library"]["path"], library.string());

    const Outcome threaded = shell(
        "sed -i 's/RUNTIME DNNL_RUNTIME_OMP/RUNTIME DNNL_RUNTIME_TBB/' "
        "prefix/include/oneapi/dnnl/dnnl_config.h && " +
        line);
    EXPECT_THAT(threaded.err, HasSubstr("threaded with TBB"));
    EXPECT_THAT(threaded.err, Not(HasSubstr("Compiling")));
}

}  // namespace
}  // namespace backlash::cli
