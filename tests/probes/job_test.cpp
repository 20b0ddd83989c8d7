#include <gtest/gtest.h>
#include <linux/perf_event.h>
#include <unistd.h>

#include "probes/machine/system.hpp"
#include "probes/process/process_files.hpp"

namespace backlash::probes {
namespace {

TEST(OutsideCounter, CountsAThreadByItsIdOrGivesNothing) {
    EXPECT_FALSE(OutsideCounter(gettid(), PERF_TYPE_SOFTWARE, 9999).count());
    const OutsideCounter clock(gettid(), PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    if (!clock.count()) GTEST_SKIP() << "perf events are forbidden here";
    for (const double start = *cpu_seconds(0); *cpu_seconds(0) == start;) {
    }
    EXPECT_GT(clock.count(), 0);
}

}  // namespace
}  // namespace backlash::probes
