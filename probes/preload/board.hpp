#pragma once

// The memory that `watch` shares with the probe in each process of a job. Neither side ever waits for the
// other.

#include <array>
#include <atomic>
#include <cstdint>

namespace backlash::probes {

inline constexpr const char* board_variable = "BACKLASH_BOARD";
inline constexpr const char* flush_variable = "BACKLASH_FLUSH_DENORMALS";

/// Of one thread. That of a process's first thread also has the process's heap.
struct BoardSlot {
    std::atomic<int> id;
    std::atomic<std::uint32_t> looks;
    std::atomic<std::uint32_t> looks_with_denormals;
    std::atomic<bool> flushes;
    std::atomic<std::uint64_t> in_use_bytes;
    std::atomic<std::uint64_t> held_bytes;
    std::atomic<std::uint64_t> resident_bytes;  // without files, at the end of a step; else 0
    std::array<char, 16> allocator;
};

struct Board {
    static constexpr std::uint64_t expected_magic = 0x6261636b6c617368;

    /// Of two threads that meet in one slot, each sees the other's counts as lost, and no more.
    BoardSlot& claim(int id) {
        BoardSlot& slot = slots[static_cast<std::size_t>(id) % slots.size()];
        if (slot.id.exchange(id) != id) {
            slot.resident_bytes = slot.held_bytes = slot.looks = slot.looks_with_denormals = 0;
        }
        return slot;
    }

    const BoardSlot* find(int id) const {
        const BoardSlot& slot = slots[static_cast<std::size_t>(id) % slots.size()];
        return slot.id == id ? &slot : nullptr;
    }

    std::uint64_t magic;
    std::atomic<std::uint32_t> round;       // a new one asks each process for its heap
    std::atomic<std::uint32_t> trim_round;  // in which each first gives back what it can
    std::array<BoardSlot, 16384> slots;
};

}  // namespace backlash::probes
