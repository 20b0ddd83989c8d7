#include <sched.h>

#include <cmath>
#include <thread>

#include "base/errors.hpp"
#include "probes/machine/limits.hpp"
#include "probes/machine/placement.hpp"
#include "probes/machine/system.hpp"
#include "probes/machine/vector_loops.hpp"
#include "probes/process/process_files.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::probes {
namespace {

TEST(Topology, SeesSmtAndNumaOnAMadeUpMachine) {
    const ScopedVariable fake("HWLOC_SYNTHETIC", "pack:2 numa:1 l3:1 core:2 pu:2");
    const Topology topology;
    const Machine machine{.cpus = topology.cpus()};
    ASSERT_EQ(machine.cpus.size(), 8);
    EXPECT_EQ(machine.cpus[5].core, 2);
    EXPECT_EQ(machine.cpus[5].numa_node, 1);
    EXPECT_EQ(default_thread_count(machine), 4);
    EXPECT_THAT(pinning_order(machine.cpus), ElementsAre(0, 2, 4, 6, 1, 3, 5, 7));
    EXPECT_FALSE(topology.pin(0));
}

TEST(Topology, TellsArmProcessorsApart) {
    const ScratchFolder folder;
    const std::string sets = R"(cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1")";
    const std::string file = folder.write("arm.xml", R"(<?xml version="1.0" encoding="UTF-8"?>
<topology version="2.0">
<object type="Machine" os_index="0" )" + sets + R"(>
<object type="Package" os_index="0" )" + sets + R"(>
<info name="CPUImplementer" value="0x41"/><info name="CPUPart" value="0xd40"/>
<object type="NUMANode" os_index="0" )" + sets + R"(/>
<object type="PU" os_index="0" )" + sets + "/></object></object></topology>\n");
    const ScopedVariable fake("HWLOC_XMLFILE", file.c_str());
    EXPECT_EQ(Topology().processor(), "Arm processor (implementer 0x41, part 0xd40)");
}

TEST(Topology, PinsAThreadAndSeesWhereItRuns) {
    const Topology topology;
    const int last = topology.cpus().back().number;
    std::jthread([&] {
        ASSERT_TRUE(topology.pin(last));
        EXPECT_EQ(sched_getcpu(), last);
        EXPECT_EQ(read_thread(getpid(), gettid()).value().cpu, last);
        EXPECT_THAT(cpus_allowed_to(gettid()), ElementsAre(last));
    });
}

TEST(Placement, PrefersFastCoresAndStaysWithinTheQuota) {
    const ScopedVariable count("OMP_NUM_THREADS", nullptr);
    const ScopedVariable binding("OMP_PROC_BIND", nullptr);
    Machine hybrid{.cpus = {{.number = 0, .core = 0},
                            {.number = 1, .core = 1, .kind = 1},
                            {.number = 2, .core = 1, .kind = 1},
                            {.number = 3, .core = 2}}};
    EXPECT_THAT(choose_placement(hybrid, {}, true).pinned_to, ElementsAre(1, 0, 3));
    EXPECT_THAT(choose_placement(hybrid, 5, true).pinned_to, IsEmpty());
    hybrid.cpu_quota = 2.5;
    EXPECT_EQ(choose_placement(hybrid, {}, true).threads, 2);
    hybrid.cpu_quota = 0.5;
    EXPECT_EQ(choose_placement(hybrid, {}, true).threads, 1);
}

TEST(Placement, HonoursTheUsersOpenMpVariables) {
    const Machine machine{.cpus = {{.number = 0, .core = 0}, {.number = 1, .core = 1}}};
    const ScopedVariable count("OMP_NUM_THREADS", "1,4");
    const ScopedVariable binding("OMP_PROC_BIND", "spread");
    EXPECT_EQ(choose_placement(machine, {}, true).threads, 1);
    EXPECT_EQ(choose_placement(machine, 2, true).threads, 2);
    EXPECT_THAT(choose_placement(machine, 2, true).pinned_to, IsEmpty());
}

TEST(Cgroups, TheTightestLimitOfVersion2Counts) {
    const ScratchFolder root;
    root.write("proc/self/cgroup", "0::/jobs/one\n");
    root.write("proc/meminfo", "MemTotal: 9999 kB\nMemAvailable: 1000 kB\n");
    root.write("sys/fs/cgroup/jobs/one/cpu.max", "max 100000\n");
    root.write("sys/fs/cgroup/jobs/one/memory.max", "max\n");
    EXPECT_EQ(cpu_quota(root.path()), std::nullopt);
    EXPECT_EQ(available_memory(root.path()), 1'024'000);

    root.write("sys/fs/cgroup/jobs/cpu.max", "150000 100000\n");
    root.write("sys/fs/cgroup/jobs/memory.max", "5000\n");
    root.write("sys/fs/cgroup/jobs/memory.current", "4000\n");
    root.write("sys/fs/cgroup/jobs/memory.stat", "anon 1000\ninactive_file 3000\n");
    EXPECT_EQ(cpu_quota(root.path()), 1.5);
    EXPECT_EQ(available_memory(root.path()), 4000);
}

TEST(Cgroups, Version1IsReadToo) {
    const ScratchFolder root;
    root.write("proc/self/cgroup", "4:memory:/job\n3:cpuset:/\n2:cpu,cpuacct:/job\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "300000\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "8000\n");
    root.write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "3000\n");
    EXPECT_EQ(cpu_quota(root.path()), 3);
    EXPECT_EQ(available_memory(root.path()), 5000);
}

TEST(Limits, EachLoopDoesTheArithmeticThatItIsCreditedWith) {
    for (const ArithmeticLoop& loop : arithmetic_loops()) {
        if (loop.data_type != "f32") continue;
        // Every lane of every chain stands for two operations.
        constexpr int iterations = 10'000;
        const double each = iterations * std::pow(1.0 + growth_of_a_sum, iterations);
        EXPECT_NEAR(loop.run(iterations) / each, loop.flops_per_iteration / 2, 0.5) << loop.isa;
    }
}

TEST(Limits, KeepToTheInstructionSetThatOneDnnIsCappedAt) {
    const auto loops_for = [](const std::string& isa) {
        return within(isa, {{"SSE", "f32"}, {"AVX2", "f32"}, {"AVX-512", "f32"}, {"AVX-512", "bf16"}}).size();
    };
    EXPECT_EQ(loops_for("sse41"), 1);
    EXPECT_EQ(loops_for("avx2_vnni"), 2);
    EXPECT_EQ(loops_for("avx512_core"), 3);
    EXPECT_EQ(loops_for("avx512_core_bf16"), 4);
}

TEST(Limits, AreOfTheCachesThatTheThreadsReachAndOfMemoryBeyondThem) {
    const ScopedVariable fake("HWLOC_SYNTHETIC", "pack:2 l3:4(size=96MB) l2:16(size=1MB) core:1 pu:1");
    const Topology topology;
    const double all = topology.shared_cache_bytes().value();
    EXPECT_EQ(topology.caches_of({0, 1}).level_3_bytes, all / 8);
    const Caches caches = topology.caches_of(pinning_order(topology.cpus()));
    const std::vector<MemoryLevel> levels = levels_of(caches, 512e9);
    ASSERT_EQ(levels.size(), 3);
    EXPECT_GT(levels[1].working_set, caches.level_2_bytes);
    EXPECT_GT(levels[2].working_set, 4 * all);
}

TEST(Limits, HaveTheTilesOfAmx) {
    const Topology topology;
    const Limits limits = measure_limits(topology, {topology.cpus().front().number}, "avx512_core_amx");
    EXPECT_EQ(limits.peak_gflops.at("bf16"), 16 * limits.peak_gflops.at("f32"));
}

TEST(Limits, EndWithMainMemory) {
    const Topology topology;
    const Limits limits = measure_limits(topology, {topology.cpus().front().number});
    EXPECT_GT(limits.peak_gflops.at("f32"), 0);
    EXPECT_EQ(limits.bandwidths.back().level, "memory");
    EXPECT_GT(limits.bandwidths.back().gigabytes_per_second, 0);
}

}  // namespace
}  // namespace backlash::probes
