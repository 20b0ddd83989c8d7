#pragma once

// The part of the preloaded probe that samples stacks and counts steps.

#include "probes/profiler/stack_sample.hpp"

/// The phase and the layer's pass, as probes/python sets them.
extern "C" [[gnu::visibility("default")]] std::array<std::int32_t, 2> backlash_tags;

namespace backlash::probes {

/// So much of a stack holds its innermost frames.
inline constexpr std::size_t inner_stack_bytes = 16 << 10;

/// Attaches the `SharedMemory` that the variable names, if it has that size and starts with that number. Once
/// backlash has gone, the name may be that of another program's.
void* open_shared(const char* variable, std::size_t size, std::uint64_t magic);

void begin_sampling();
void begin_sampling_in_fork();

/// The calling thread's, or 0.
std::uint64_t python_state();

/// 0 if no samples are wanted.
std::int64_t ns_between_samples();

/// Of the calling thread, which the sample names. `creator` is the Python state of the one that started it.
void read_stack(const void* context, std::uint64_t creator, std::size_t most_bytes, StackSample& sample);

/// From the handler of a signal.
void post_sample(const void* context, std::int64_t cpu_ns, std::uint64_t creator);

void count_large_block(std::size_t bytes);
void post_step_if_marked(const char* path);

}  // namespace backlash::probes
