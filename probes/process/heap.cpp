#include "probes/process/heap.hpp"

#include <dlfcn.h>
#include <malloc.h>

#include <cstdint>

namespace backlash::probes {
namespace {

template <class Function>
void look_up(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

}  // namespace

Heap Heap::find() {
    Heap heap;
    look_up(heap.jemalloc_control_, "mallctl");
    look_up(heap.tcmalloc_property_, "MallocExtension_GetNumericProperty");
    look_up(heap.tcmalloc_release_, "MallocExtension_ReleaseFreeMemory");
    // A search that succeeds clears dlerror, where the program would find those that failed.
    static_cast<void>(dlsym(RTLD_DEFAULT, "malloc"));
    return heap;
}

HeapStatistics Heap::of_jemalloc() const {
    std::uint64_t epoch = 1;
    jemalloc_control_("epoch", nullptr, nullptr, &epoch,
                      sizeof epoch);  // without this, the statistics are stale
    const auto statistic = [&](const char* name) -> std::optional<double> {
        std::size_t value = 0;
        std::size_t size = sizeof value;
        if (jemalloc_control_(name, &value, &size, nullptr, 0) != 0) return std::nullopt;
        return static_cast<double>(value);
    };
    return {"jemalloc", statistic("stats.allocated"), statistic("stats.mapped")};
}

HeapStatistics Heap::of_tcmalloc() const {
    const auto property = [&](const char* name) -> std::optional<double> {
        std::size_t value = 0;
        if (tcmalloc_property_(name, &value) == 0) return std::nullopt;
        return static_cast<double>(value);
    };
    std::optional<double> held = property("generic.heap_size");
    if (held) *held -= property("tcmalloc.pageheap_unmapped_bytes").value_or(0);
    return {"tcmalloc", property("generic.current_allocated_bytes"), held};
}

HeapStatistics Heap::statistics() const {
    if (jemalloc_control_ != nullptr) return of_jemalloc();
    if (tcmalloc_property_ != nullptr) return of_tcmalloc();
    const struct mallinfo2 heap = mallinfo2();
    // An empty heap means that something else serves malloc.
    if (heap.arena + heap.hblkhd == 0) return {};
    // Blocks with a mapping of their own are in hblkhd alone.
    return {"glibc", static_cast<double>(heap.uordblks + heap.hblkhd),
            static_cast<double>(heap.arena + heap.hblkhd)};
}

void Heap::trim() const {
    if (jemalloc_control_ != nullptr) {
        jemalloc_control_("arena.4096.purge", nullptr, nullptr, nullptr, 0);  // 4096 stands for all arenas
    } else if (tcmalloc_release_ != nullptr) {
        tcmalloc_release_();
    } else {
        malloc_trim(0);
    }
}

}  // namespace backlash::probes
