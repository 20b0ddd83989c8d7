#pragma once

#include <optional>
#include <string>

#include "probes/profiler/python_stack.hpp"

namespace backlash::probes {

/// What a code object says of itself.
struct PythonCode {
    std::string function;
    std::string file;
    int first_line = 0;
    std::string line_table;
    std::int64_t minor_version = 0;

    /// Of the instruction at that offset.
    int line_at(std::int64_t offset) const;
};

/// Nothing if there is no code object, or no longer.
std::optional<PythonCode> read_python_code(pid_t process, const PythonLayout& layout, std::uint64_t address);

}  // namespace backlash::probes
