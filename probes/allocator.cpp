#include "probes/allocator.hpp"

#include <dlfcn.h>
#include <malloc.h>

#include <cstdint>

#include "probes/system.hpp"

namespace backlash {
namespace {

template <class Function>
Function* find_symbol(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

using JemallocControl = int(const char*, void*, std::size_t*, void*, std::size_t);

std::optional<AllocatorState> read_jemalloc() {
    auto* const control = find_symbol<JemallocControl>("mallctl");
    if (control == nullptr) return std::nullopt;
    std::uint64_t epoch = 1;
    control("epoch", nullptr, nullptr, &epoch, sizeof epoch);  // without this, the statistics are stale
    const auto statistic = [&](const char* name) -> std::optional<double> {
        std::size_t value = 0;
        std::size_t size = sizeof value;
        if (control(name, &value, &size, nullptr, 0) != 0) return std::nullopt;
        return static_cast<double>(value);
    };
    return AllocatorState{"jemalloc", statistic("stats.allocated"), statistic("stats.mapped")};
}

std::optional<AllocatorState> read_tcmalloc() {
    auto* const get = find_symbol<int(const char*, std::size_t*)>("MallocExtension_GetNumericProperty");
    if (get == nullptr) return std::nullopt;
    const auto property = [&](const char* name) -> std::optional<double> {
        std::size_t value = 0;
        if (get(name, &value) == 0) return std::nullopt;
        return static_cast<double>(value);
    };
    std::optional<double> held = property("generic.heap_size");
    if (held) *held -= property("tcmalloc.pageheap_unmapped_bytes").value_or(0);
    return AllocatorState{"tcmalloc", property("generic.current_allocated_bytes"), held};
}

AllocatorState read_glibc() {
    const struct mallinfo2 heap = mallinfo2();
    // An empty heap means that something else serves malloc.
    if (heap.arena + heap.hblkhd == 0) return {"unknown"};
    // Blocks with a mapping of their own are in hblkhd alone.
    return {"glibc", static_cast<double>(heap.uordblks + heap.hblkhd),
            static_cast<double>(heap.arena + heap.hblkhd)};
}

}  // namespace

void trim_allocator() {
    if (auto* const control = find_symbol<JemallocControl>("mallctl")) {
        control("arena.4096.purge", nullptr, nullptr, nullptr, 0);  // 4096 stands for all arenas
    } else if (auto* const release = find_symbol<void()>("MallocExtension_ReleaseFreeMemory")) {
        release();
    } else {
        malloc_trim(0);
    }
}

AllocatorState read_allocator() {
    std::optional<AllocatorState> state = read_jemalloc();
    if (!state) state = read_tcmalloc();
    if (!state) state = read_glibc();
    state->resident_bytes = resident_memory();
    return *state;
}

}  // namespace backlash
