#include "probes/process/allocator.hpp"

#include "probes/machine/system.hpp"
#include "probes/process/heap.hpp"

namespace backlash::probes {

void trim_allocator() {
    Heap::find().trim();
}

AllocatorState read_allocator() {
    const HeapStatistics heap = Heap::find().statistics();
    return {heap.allocator, heap.in_use_bytes, heap.held_bytes, resident_memory()};
}

}  // namespace backlash::probes
