#pragma once

#include "probes/preload/mailbox.hpp"

namespace backlash::probes {

/// Samples a thread that sleeps, from outside and without stopping it. False if it runs, or is ready to.
/// `python` is null unless it is an interpreter's main thread.
bool sample_if_waiting(pid_t process, pid_t thread, const Interpreter* python, StackSample& sample);

}  // namespace backlash::probes
