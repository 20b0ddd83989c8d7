#include <dlfcn.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "probes/process/allocator.hpp"
#include "probes/process/counters.hpp"
#include "probes/process/loaded_code.hpp"
#include "tests/support/scratch.hpp"

extern "C" const char* dnnl_status2str(int status);
#include <future>
#include <thread>

namespace backlash::probes {
namespace {

constexpr std::size_t pages = 256;

void touch_fresh_pages() {
    constexpr std::size_t spacing = 1 << 16;
    auto* const memory =
        static_cast<char*>(mmap(nullptr, pages * spacing, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    madvise(memory, pages * spacing, MADV_NOHUGEPAGE);
    for (std::size_t page = 0; page < pages; ++page) memory[page * spacing] = 1;
    munmap(memory, pages * spacing);
}

/// The parameter says whether they count from outside, by the thread's id.
class ThreadCounting : public testing::TestWithParam<bool> {
protected:
    static ThreadCounters counters_of(std::span<const CounterEvent> events) {
        return GetParam() ? ThreadCounters(gettid(), events) : ThreadCounters(events);
    }
};

TEST_P(ThreadCounting, GivesThePageFaultsSinceTheLastReadingOrSaysWhyNot) {
    ThreadCounters counters = counters_of(standard_events());
    touch_fresh_pages();
    const Named<double> counts = counters.take();

    for (const CounterEvent& event : standard_events()) {
        EXPECT_NE(counts.contains(event.name), counters.absent().contains(event.name)) << event.name;
    }
    if (!counts.contains("page_faults")) GTEST_SKIP() << counters.absent().at("page_faults");
    EXPECT_GE(counts.at("page_faults"), pages);
    EXPECT_GT(counts.at("task_clock_ms"), 0);
    EXPECT_LT(counters.take().at("page_faults"), pages);
}

TEST_P(ThreadCounting, AnEventThatDoesNotExistIsAbsentAndNotZero) {
    ThreadCounters counters =
        counters_of(std::vector<CounterEvent>{{"unicorns", "perf::UNICORNS", PERF_TYPE_SOFTWARE, 9999}});
    EXPECT_TRUE(counters.take().empty());
    EXPECT_THAT(counters.absent().at("unicorns"), Not(IsEmpty()));
}

INSTANTIATE_TEST_SUITE_P(FromInsideAndOutside, ThreadCounting, testing::Bool());

TEST(Counters, AnEventThatPapiDoesNotKnowIsTakenFromTheKernel) {
    const std::vector<CounterEvent> unknown{
        {"faults", "perf::UNKNOWN", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS}};
    if (!ThreadCounters(gettid(), unknown).absent().empty()) GTEST_SKIP() << "perf events are refused";
    ThreadCounters counters(unknown);
    touch_fresh_pages();
    EXPECT_GE(counters.take().at("faults"), pages);
    counters.pause();
    touch_fresh_pages();
    EXPECT_LT(counters.take().at("faults"), pages);
}

TEST(Counters, AMultiplexedCountIsScaledAndOneThatNeverRanIsAbsent) {
    EXPECT_EQ(count_between({100, 10, 10}, {150, 50, 20}), 200);
    EXPECT_EQ(count_between({100, 10, 10}, {100, 50, 10}), std::nullopt);
    EXPECT_EQ(count_between({100, 10, 10}, {100, 10, 10}), 0);
}

TEST(WaitTimer, GoesOnWhenThreadsComeAndGo) {
    const WaitTimer timer(getpid());
    if (!timer.share_of(1, 0)) GTEST_SKIP() << "the kernel keeps no waits";
    std::promise<void> end;
    const std::jthread newcomer([&] { end.get_future().wait(); });
    EXPECT_TRUE(timer.share_of(1, 0).has_value());
    end.set_value();
}

TEST(Counters, CountNothingWhilePausedAndGoOnAfterwards) {
    ThreadCounters counters;
    if (!counters.take().contains("page_faults")) GTEST_SKIP() << counters.absent().at("page_faults");
    counters.pause();
    touch_fresh_pages();
    EXPECT_LT(counters.take().at("page_faults"), pages);
    touch_fresh_pages();
    EXPECT_GE(counters.take().at("page_faults"), pages);
}

TEST(Counters, TotalsGiveIpcOverAllThreads) {
    const ProbeReading reading{.threads = {{.counters = {{"cycles", 100}, {"instructions", 250}}},
                                           {.counters = {{"cycles", 100}, {"instructions", 50}}}}};
    EXPECT_EQ(reading.totals().at("cycles"), 200);
    EXPECT_EQ(reading.totals().at("ipc"), 1.5);
}

TEST(Allocator, CountsEveryWayToAllocate) {
    start_counting_allocations();
    void* aligned = nullptr;
    const int status = posix_memalign(&aligned, 64, 1000);
    void* volatile zeroed = std::calloc(10, 20);  // volatile, or the compiler drops the call
    const std::vector<char> owned(30);
    const auto count = stop_counting_allocations();
    std::free(aligned);
    std::free(zeroed);
    ASSERT_EQ(status, 0);
    EXPECT_EQ(count.value().calls, 3);
    EXPECT_EQ(count.value().bytes, 1230);
}

TEST(Allocator, SeesALargeBlockComeAndGo) {
    constexpr double size = 64 << 20;
    const double before = read_allocator().in_use_bytes.value();
    {
        const std::vector<char> block(static_cast<std::size_t>(size), 1);
        const AllocatorState during = read_allocator();
        EXPECT_NEAR(during.in_use_bytes.value() - before, size, size / 10);
        EXPECT_GE(during.held_bytes, during.in_use_bytes);
        EXPECT_GE(during.resident_bytes, size);
    }
    EXPECT_NEAR(read_allocator().in_use_bytes.value(), before, size / 10);
}

TEST(LoadedCode, TellsOptimisedCodeFromUnoptimised) {
    EXPECT_FALSE(is_optimised(reinterpret_cast<const void*>(dnnl_status2str)));
    EXPECT_TRUE(is_optimised(dlsym(RTLD_DEFAULT, "strsignal")));
}

TEST(LoadedCode, FindsALibraryAndItsBuildId) {
    const auto found = loaded_objects({"libunoptimised"});
    ASSERT_EQ(found.size(), 1);
    EXPECT_TRUE(std::filesystem::exists(found.front().path));
    EXPECT_THAT(found.front().build_id.value_or(""), testing::MatchesRegex("[0-9a-f]{16,}"));
}

}  // namespace
}  // namespace backlash::probes
