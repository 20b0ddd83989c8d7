#include "probes/allocator.hpp"

#include "probes/heap.hpp"
#include "probes/system.hpp"

namespace backlash {

void trim_allocator() {
    Heap::find().trim();
}

AllocatorState read_allocator() {
    const HeapStatistics heap = Heap::find().statistics();
    return {heap.allocator, heap.in_use_bytes, heap.held_bytes, resident_memory()};
}

}  // namespace backlash
