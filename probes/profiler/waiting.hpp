#pragma once

#include "probes/profiler/stack_sample.hpp"

namespace backlash::probes {

/// Samples a thread that sleeps, from outside and without stopping it. False if it runs, or is ready to.
/// `thread_state` is its Python state.
bool sample_if_waiting(pid_t process, pid_t thread, const PythonLayout& layout, std::uint64_t thread_state,
                       StackSample& sample);

}  // namespace backlash::probes
