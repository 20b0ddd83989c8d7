#pragma once

#include "probes/profiler/python_stack.hpp"

namespace backlash::probes {

/// Those that unwinding needs.
struct Registers {
    std::uint64_t pc = 0;
    std::uint64_t sp = 0;
    std::uint64_t fp = 0;
    std::uint64_t link = 0;  // where a call leaves its return address in a register
};

/// One thread at one moment, from the probe, from perf events or from outside.
struct StackSample {
    pid_t process = 0;
    pid_t thread = 0;
    std::int64_t clock_ns = 0;  // CLOCK_MONOTONIC
    std::int64_t weight_ns = 0;
    bool is_waiting = false;
    bool is_collecting = false;        // in Python's garbage collector
    bool has_creators_frames = false;  // it runs no Python, so `python` is of the thread that started it
    Registers registers;
    PythonStack python;
    std::uint32_t size = 0;
    std::array<std::byte, 48 << 10> bytes;  // from the stack pointer up
};

}  // namespace backlash::probes
