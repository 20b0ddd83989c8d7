#pragma once

// The memory through which the probes of a job send samples to `profile`. Neither side ever waits.

#include <algorithm>
#include <atomic>

#include "probes/profiler/stack_sample.hpp"

namespace backlash::probes {

inline constexpr const char* mailbox_variable = "BACKLASH_MAILBOX";
/// A job ends a step by asking for this file with `access`, which needs no header or module of ours.
inline constexpr const char* step_mark = "backlash:step";

/// A Python process, as its probe announces it.
struct Interpreter {
    PythonLayout layout;
    std::uint64_t main_state;
};

struct Letter {
    enum class State : int { empty, being_written, full };
    /// All but a sample are in the sample's `bytes`. A mark has the steps since the last as its `weight_ns`.
    enum class Kind : int { sample, interpreter, message, mark };

    std::atomic<State> state;
    Kind kind;
    StackSample content;
};

struct Mailbox {
    static constexpr std::uint64_t expected_magic = 0x6d61696c626f7831;

    /// Null if all are taken. A writer that was stopped or killed holds up only its own.
    Letter* claim() {
        for (Letter& letter : letters) {
            auto expected = Letter::State::empty;
            if (letter.state.load(std::memory_order_relaxed) == expected &&
                letter.state.compare_exchange_strong(expected, Letter::State::being_written)) {
                const auto count = static_cast<std::size_t>(&letter - letters.data()) + 1;
                for (std::size_t seen = used; seen < count && !used.compare_exchange_weak(seen, count);) {
                }
                return &letter;
            }
        }
        ++lost;
        return nullptr;
    }

    /// The rest have never been touched, and take no memory.
    std::span<Letter> in_use() { return std::span(letters).first(std::min(used.load(), letters.size())); }

    std::uint64_t magic;
    std::atomic<std::size_t> used;
    std::atomic<std::int64_t> sample_ns;  // of a thread's CPU time; 0 for no samples
    std::atomic<bool> is_closed;
    std::atomic<std::uint64_t> lost;
    std::array<Letter, 1024> letters;
};

}  // namespace backlash::probes
