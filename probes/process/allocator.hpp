#pragma once

#include <optional>

#include "records/samples/machine.hpp"

namespace backlash::probes {

/// Asks whichever of jemalloc, tcmalloc and glibc serves this process. It takes the allocator's locks, and
/// can take a millisecond, so keep it out of timed regions.
AllocatorState read_allocator();

/// Asks the same allocator to give its free memory back to the system.
void trim_allocator();

struct AllocationCount {
    double calls = 0;
    double bytes = 0;
};

// These are in backlash_allocation_counter, which replaces malloc in the program that links it.
void start_counting_allocations();
/// The allocations of all threads since the start; nothing under a sanitizer, which must own malloc.
std::optional<AllocationCount> stop_counting_allocations();

}  // namespace backlash::probes
