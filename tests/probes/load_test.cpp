#include "probes/machine/load.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "probes/process/float_mode.hpp"
#include "probes/process/numa_memory.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::probes {
namespace {

TEST(SystemWatch, GivesSharesOfTheTimeForItsOwnCpus) {
    const ScratchFolder root;
    root.write("proc/self/cgroup", "0::/job\n");
    root.write("sys/class/hwmon/hwmon3/name", "k10temp\n");
    root.write("sys/class/hwmon/hwmon3/temp1_input", "71500\n");
    root.write("sys/devices/system/cpu/cpu1/cpufreq/scaling_cur_freq", "2400000\n");
    const auto write_totals = [&](long seconds) {
        root.write(
            "proc/stat",
            fmt::format("cpu  1 1 1 1 1 1 1 {0}\ncpu0 1 1 1 1 1 1 1 {0}\ncpu1 1 1 1 1 1 1 1 {1}\nintr 5\n",
                        seconds * 900, seconds * sysconf(_SC_CLK_TCK) / 10));
        root.write("sys/fs/cgroup/job/cpu.stat",
                   fmt::format("nr_throttled 3\nthrottled_usec {}\n", seconds * 200'000));
        root.write("proc/pressure/cpu",
                   fmt::format("some avg10=0.00 total={}\nfull avg10=0.00 total=0\n", seconds * 300'000));
    };
    write_totals(5);
    SystemWatch watch(root.path());
    write_totals(7);
    const SystemSample sample = watch.sample(2000, {1});
    EXPECT_EQ(sample.steal, 0.1);
    EXPECT_EQ(sample.throttled, 0.2);
    EXPECT_EQ(sample.cpu_pressure, 0.3);
    EXPECT_EQ(sample.memory_pressure, std::nullopt);
    EXPECT_EQ(sample.megahertz, 2400);
    EXPECT_EQ(sample.celsius, 71.5);
}

TEST(SystemWatch, InAContainerGoesByItsThreadsAndItsCgroupAndNotByTheHost) {
    const ScratchFolder root;
    root.write("proc/self/cgroup", "0::/pod/job\n");
    const auto write_totals = [&](long seconds) {
        root.write("sys/fs/cgroup/pod/job/cpu.stat", fmt::format("throttled_usec {}\n", seconds * 1'000'000));
        root.write("sys/fs/cgroup/pod/job/memory.pressure", fmt::format("some total={}\n", seconds * 10'000));
        root.write("proc/pressure/memory", fmt::format("some total={}\n", seconds * 900'000));
    };
    write_totals(1);
    SystemWatch watch(root.path());
    write_totals(2);
    const SystemSample sample = watch.sample(1000, {3, 100});
    EXPECT_EQ(sample.throttled, 0.5);
    EXPECT_EQ(sample.memory_pressure, 0.01);
}

TEST(NumaMemory, IsTheProcessesOwnByTheSizesOfItsPages) {
    const ScratchFolder root;
    const KibibytesByNode memory = read_numa_maps(
        root.write("proc/7/numa_maps",
                   "400000 default file=/usr/bin/python3 mapped=9000 N0=9000 kernelpagesize_kB=4\n"
                   "900000 default heap anon=512 dirty=512 N0=256 N1=256 kernelpagesize_kB=4\n"
                   "7f0000 bind:1 huge anon=1 dirty=1 N1=1 kernelpagesize_kB=2048\n"
                   "7f8000 interleave:0-1 anon=800 dirty=800 N0=400 N1=400 kernelpagesize_kB=4\n"));
    EXPECT_EQ(share_outside({0}, memory), 0.75);
    EXPECT_EQ(share_outside({0, 1}, memory), 0);
}

float twice_a_denormal() {
    const volatile float denormal = std::numeric_limits<float>::denorm_min();
    const volatile float product = denormal * 2;
    return product;
}

TEST(FloatMode, FlagsADenormalInputUnlessItIsFlushed) {
    if (!has_denormal_flag) GTEST_SKIP() << "this processor has no such flag";
    twice_a_denormal();
    EXPECT_EQ(take_denormal_flag(), true);
    EXPECT_EQ(take_denormal_flag(), false);
    set_flushing(true);
    twice_a_denormal();
    EXPECT_EQ(take_denormal_flag(), false);
    set_flushing(false);
}

TEST(FloatMode, FlushingCanBeSwitchedOnAndOff) {
    set_flushing(true);
    EXPECT_TRUE(flushes_denormals());
    const float flushed = twice_a_denormal();
    set_flushing(false);
    EXPECT_FALSE(flushes_denormals());
    EXPECT_EQ(flushed, 0);
    EXPECT_GT(twice_a_denormal(), 0);
}

TEST(FloatMode, ASignalHandlerCanSwitchItForTheCodeThatItInterrupted) {
    struct sigaction action {};
    action.sa_flags = SA_SIGINFO | SA_RESETHAND;
    action.sa_sigaction = [](int, siginfo_t*, void* context) { take_interrupted_state(context, true); };
    sigaction(SIGUSR1, &action, nullptr);
    std::raise(SIGUSR1);
    const float flushed = twice_a_denormal();
    set_flushing(false);
    EXPECT_EQ(flushed, 0);
}

}  // namespace
}  // namespace backlash::probes
