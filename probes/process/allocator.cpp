#include "probes/process/allocator.hpp"

#include <unistd.h>

#include "probes/process/heap.hpp"
#include "probes/process/process_files.hpp"

namespace backlash::probes {

void trim_allocator() {
    Heap::find().trim();
}

AllocatorState read_allocator() {
    const HeapStatistics heap = Heap::find().statistics();
    return {heap.allocator, heap.in_use_bytes, heap.held_bytes, resident_memory(getpid())};
}

}  // namespace backlash::probes
