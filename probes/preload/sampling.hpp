#pragma once

// The part of the preloaded probe that serves `profile` and `compare`.

#include <cstddef>
#include <cstdint>

namespace backlash::probes {

/// Maps the file that the variable names, if it has that size and starts with that number. Once backlash has
/// gone, the path may lead to another process's file.
void* open_shared(const char* variable, std::size_t size, std::uint64_t magic);

void begin_sampling();
void begin_sampling_in_fork();

/// The calling thread's, or 0.
std::uint64_t python_state();

/// 0 if no samples are wanted.
std::int64_t ns_between_samples();

/// For the calling thread, and 0 for a rest. It can be more often than the kernel's tick, but interrupts
/// sleeps.
void sample_by_wall_clock(std::int64_t period_ns);

/// From the handler of a signal. `creator` is the Python state of the thread that started this one.
void post_sample(const void* context, std::int64_t cpu_ns, std::uint64_t creator);

void count_large_block(std::size_t bytes);
void post_step_if_marked(const char* path);

}  // namespace backlash::probes
