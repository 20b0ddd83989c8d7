#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <ctime>

namespace backlash::probes {

/// Where a job waits, at the end of a step, for its next turn.
struct Turnstile {
    /// Wakes the other side.
    void set_held(bool holds) {
        is_held = holds ? 1 : 0;
        syscall(SYS_futex, &is_held, FUTEX_WAKE, 1, nullptr, nullptr, 0);
    }

    /// It may also return early.
    void wait_while_held_is(bool holds, const timespec* longest = nullptr) {
        syscall(SYS_futex, &is_held, FUTEX_WAIT, holds ? 1 : 0, longest, nullptr, 0);
    }

    std::atomic<bool> is_on;
    std::atomic<int> is_held;
    std::atomic<pid_t> thread;  // the first to end a step; any other is only stopped with it
    std::atomic<pid_t> process;
    std::atomic<bool> goes_by_marks;

    std::atomic<bool> has_home;
    std::atomic<int> home_cpu;  // on which that thread starts each turn

    std::atomic<std::int64_t> steps_left;
    std::atomic<bool> samples_densely;
    std::atomic<bool> times_layers;
    std::atomic<bool> keeps_heap;            // from the next turn on
    std::atomic<std::int64_t> large_bytes;   // in blocks which glibc's malloc, left alone, may give back
    std::atomic<bool> reads_heap;            // once, when the next turn has ended
    std::atomic<std::int64_t> in_use_bytes;  // 0 where the allocator does not tell
    std::atomic<std::int64_t> began_ns;
    std::atomic<std::int64_t> ended_ns;
};

}  // namespace backlash::probes
