#pragma once

// What the preloaded probe can do to the threads of its process.

#include <sys/types.h>

#include <cstddef>
#include <cstdint>

namespace backlash::probes {

inline constexpr std::size_t most_threads = 4096;

/// 0 for a place that has none.
pid_t thread_at(std::size_t place);

/// For the calling thread, and 0 for a rest. It can be more often than the kernel's tick, but interrupts
/// sleeps.
void sample_by_wall_clock(std::int64_t period_ns);

/// Each follows within a tick of its own CPU time. Without flushing, each is as the job had it.
void flush_all_threads(bool on, bool caller_flushes_by_itself);

}  // namespace backlash::probes
