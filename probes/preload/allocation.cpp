// malloc and its kin. The probe reads the heap from within them, where no allocator's lock is held.

#include "probes/preload/allocation.hpp"

#include <fcntl.h>
#include <malloc.h>

#include <cstdlib>

#include "probes/preload/interposing.hpp"
#include "probes/preload/kept_blocks.hpp"
#include "probes/preload/sampling.hpp"

namespace backlash::probes {
namespace {

std::atomic<std::uint32_t> round_answered;
std::atomic<std::int64_t> next_heap_reading_ns;
std::atomic<std::uint32_t> rounds_of_patience;  // for the next end of a step
std::atomic<void (*)(void*)> real_free;

std::uint64_t anonymous_bytes() {
    std::array<char, 128> text{};
    const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0) return 0;
    const bool is_read = read(file, text.data(), text.size() - 1) > 0;
    close(file);
    std::array<std::uint64_t, 3> pages{};  // mapped, resident, and resident of files
    char* rest = text.data();
    for (std::uint64_t& count : pages) count = std::strtoull(rest, &rest, 10);
    return is_read ? (pages[1] - pages[2]) * static_cast<std::uint64_t>(getpagesize()) : 0;
}

[[gnu::noinline]] void post_heap(std::uint32_t round, bool ends_step = false) {
    constexpr std::int64_t rest_for_each_ns = 1000;  // reading a fragmented heap takes long
    const std::uint32_t last = round_answered.exchange(round);
    if (last == round) return;
    const int earlier_errno = errno;
    if (last < board->trim_round && board->trim_round <= round) heap.trim();
    BoardSlot& slot = board->claim(getpid());
    slot.resident_bytes = ends_step ? anonymous_bytes() : 0;
    if (const std::int64_t start_ns = monotonic_ns(); start_ns >= next_heap_reading_ns) {
        const HeapStatistics statistics = heap.statistics();
        std::strncpy(slot.allocator.data(), statistics.allocator, slot.allocator.size() - 1);
        slot.in_use_bytes = static_cast<std::uint64_t>(statistics.in_use_bytes.value_or(0));
        slot.held_bytes = static_cast<std::uint64_t>(statistics.held_bytes.value_or(0));
        next_heap_reading_ns = start_ns + (monotonic_ns() - start_ns) * rest_for_each_ns;
    }
    errno = earlier_errno;
}

void* allocated(void* block, std::size_t bytes) {
    constexpr std::size_t large_bytes = 64 << 10;
    // Now, since dlsym frees the message of a search that has failed.
    following(real_free, "free");
    if (bytes >= large_bytes) count_large_block(bytes);
    if (board == nullptr) return block;
    const std::uint32_t round = board->round.load(std::memory_order_relaxed);
    if (round - round_answered.load(std::memory_order_relaxed) >
        rounds_of_patience.load(std::memory_order_relaxed)) {
        post_heap(round);
    }
    note_block(block, bytes);
    return block;
}

}  // namespace

void await_no_steps() {
    rounds_of_patience = 0;
}

void read_memory_after_step() {
    constexpr std::uint32_t rounds_for_a_long_step = 50;
    if (board == nullptr) return;
    rounds_of_patience = rounds_for_a_long_step;
    post_heap(board->round, true);
    take_census_if_due();
}

}  // namespace backlash::probes

using backlash::probes::allocated;
using backlash::probes::following;

#pragma GCC visibility push(default)
extern "C" {

void* malloc(std::size_t size) noexcept {
    static std::atomic<void* (*)(std::size_t)> real;
    return allocated(following(real, "malloc")(size), size);
}

void* calloc(std::size_t nmemb, std::size_t size) noexcept {
    static std::atomic<void* (*)(std::size_t, std::size_t)> real;
    return allocated(following(real, "calloc")(nmemb, size), nmemb * size);
}

void* realloc(void* ptr, std::size_t size) noexcept {
    static std::atomic<void* (*)(void*, std::size_t)> real;
    backlash::probes::forget_block(ptr);
    return allocated(following(real, "realloc")(ptr, size), size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
    static std::atomic<void* (*)(std::size_t, std::size_t)> real;
    return allocated(following(real, "aligned_alloc")(alignment, size), size);
}

int posix_memalign(void** memptr, std::size_t alignment, std::size_t size) noexcept {
    static std::atomic<int (*)(void**, std::size_t, std::size_t)> real;
    const int error = following(real, "posix_memalign")(memptr, alignment, size);
    if (error == 0) allocated(*memptr, size);
    return error;
}

void free(void* ptr) noexcept {
    if (ptr == nullptr) return;
    backlash::probes::forget_block(ptr);
    following(backlash::probes::real_free, "free")(ptr);
}

}  // extern "C"
#pragma GCC visibility pop
