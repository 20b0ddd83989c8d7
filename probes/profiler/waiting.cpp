#include "probes/profiler/waiting.hpp"

#include <fmt/core.h>

#include "base/files.hpp"
#include "base/text.hpp"

namespace backlash::probes {

bool sample_if_waiting(pid_t process, pid_t thread, const Interpreter* python, StackSample& sample) {
    // Either "running", or a system call with its arguments, the stack pointer and the instruction pointer.
    const std::vector<std::string> fields =
        words(try_read(fmt::format("/proc/{}/task/{}/syscall", process, thread)).value_or(""));
    if (fields.size() < 3) return false;
    const auto from_end = [&](std::size_t place) {
        return std::strtoull(fields[fields.size() - place].c_str(), nullptr, 0);
    };
    sample.process = process;
    sample.thread = thread;
    sample.is_waiting = true;
    sample.registers = {.pc = from_end(1), .sp = from_end(2)};
    sample.python.phase = sample.python.layer_pass = -1;
    sample.python.depth = 0;
    if (python != nullptr) {
        read_python_stack(process, python->layout, python->main_state, sample.bytes, sample.python);
    }
    sample.size = static_cast<std::uint32_t>(read_memory(process, sample.registers.sp, sample.bytes));
    return python == nullptr || sample.python.depth > 0;
}

}  // namespace backlash::probes
