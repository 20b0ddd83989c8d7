#pragma once

// Part of the preloaded probe too, so it needs only libc.

#include <sys/types.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace backlash::probes {

/// Where an interpreter keeps things, as probes/python finds it out. All but the addresses are offsets.
struct PythonLayout {
    std::uint64_t tags_address;
    std::uint64_t state_getter_address;  // gives the calling thread's state, or null
    std::int64_t minor_version;

    std::int64_t frame_of_state;
    std::int64_t frame_of_that;  // negative where that is the frame already
    std::int64_t previous_frame;
    std::int64_t code_of_frame;
    std::int64_t instruction_of_frame;
    std::int64_t bytes_in_an_index;  // 0 where the instruction is a pointer

    std::uint64_t code_type_address;
    std::int64_t instructions_of_code;
    std::int64_t file_of_code;
    std::int64_t name_of_code;
    std::int64_t first_line_of_code;
    std::int64_t line_table_of_code;
    std::int64_t ascii_of_string;
    std::int64_t characters_of_string;
};

struct PythonFrame {
    std::uint64_t code;
    std::int64_t offset;  // of its instruction, in bytes
};

struct PythonStack {
    std::int32_t phase = -1;
    std::int32_t layer_pass = -1;
    std::uint32_t depth = 0;
    std::array<PythonFrame, 256> frames;  // the innermost first
};

/// Gives how many bytes could be read. A wrong address does no harm, also in the calling process.
std::size_t read_memory(pid_t process, std::uint64_t address, std::span<std::byte> into);

/// For a signal handler too, so it gets the `scratch` memory that it needs: eight pages.
void read_python_stack(pid_t process, const PythonLayout& layout, std::uint64_t thread_state,
                       std::span<std::byte> scratch, PythonStack& stack);

}  // namespace backlash::probes
