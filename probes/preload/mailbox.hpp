#pragma once

// The memory through which the probes of a job send samples to backlash. Neither side waits for a letter.

#include <algorithm>
#include <atomic>
#include <cstring>
#include <string_view>
#include <vector>

#include "probes/preload/trial_plan.hpp"
#include "probes/preload/turnstile.hpp"
#include "probes/profiler/stack_sample.hpp"

namespace backlash::probes {

inline constexpr const char* mailbox_variable = "BACKLASH_MAILBOX";
/// Has a job write each line at once, as it would to a terminal.
inline constexpr const char* lines_variable = "BACKLASH_WHOLE_LINES";
/// Before the name of a list, for an item that stays in it though the job sets it anew.
inline constexpr std::string_view kept_item_prefix = "BACKLASH_FIRST_IN_";
/// A job ends a step by asking for this file with `access`, which needs no header or module of ours.
inline constexpr const char* step_mark = "backlash:step";

/// A Python process, as its probe announces it.
struct Interpreter {
    PythonLayout layout;
    std::uint64_t main_state;
};

/// An item of a census.
struct LiveBlock {
    std::uint32_t number;
    float bytes;  // of all that it stands for
};

struct Letter {
    enum class State : int { empty, being_written, full };
    /// A mark has the steps since the last as its `weight_ns`. A block is the stack that allocated it, with
    /// its number there. The others but a sample are in the sample's `bytes`.
    enum class Kind : int { sample, interpreter, message, mark, block, census, turn };

    std::atomic<State> state;
    Kind kind;
    StackSample content;

    std::string_view text() const {
        return {reinterpret_cast<const char*>(content.bytes.data()), content.size};
    }

    template <class Item>
    Item item(std::size_t place = 0) const {
        Item found{};
        std::memcpy(&found, &content.bytes[place * sizeof found], sizeof found);
        return found;
    }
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

    /// In the order in which they were written.
    template <class Open>
    void open_letters(const Open& open) {
        std::vector<Letter*> full;
        // The rest have never been touched, and take no memory.
        for (Letter& letter : std::span(letters).first(std::min(used.load(), letters.size()))) {
            if (letter.state == Letter::State::full) full.push_back(&letter);
        }
        std::ranges::sort(full, {}, [](const Letter* letter) { return letter->content.clock_ns; });
        for (Letter* letter : full) {
            if (letter->content.size <= letter->content.bytes.size()) open(*letter);
            letter->state = Letter::State::empty;
        }
    }

    std::uint64_t magic;
    std::atomic<std::size_t> used;
    std::atomic<std::int64_t> sample_ns;  // of a thread's CPU time; 0 for no samples
    std::atomic<bool> is_closed;
    std::atomic<std::int64_t> opened_ns;  // when backlash last looked, if it is watching
    std::atomic<std::uint64_t> lost;
    std::atomic<bool> is_watching;  // a whole job, which is to pay as little as can be
    std::atomic<std::int64_t> tracks_blocks_until_ns;
    std::atomic<std::uint32_t> census_round;  // a new one asks each process for its blocks
    Turnstile turnstile;
    TrialPlan trial;
    std::array<Letter, 1024> letters;
};

}  // namespace backlash::probes
