#pragma once

// This file and its source use nothing of the C++ runtime, since the preloaded probe has them too.

#include <cstddef>
#include <optional>

namespace backlash::probes {

struct HeapStatistics {
    const char* allocator = "unknown";
    std::optional<double> in_use_bytes;
    std::optional<double> held_bytes;
};

/// Whichever of jemalloc, tcmalloc and glibc serves this process.
class Heap {
public:
    static Heap find();

    HeapStatistics statistics() const;
    void trim() const;

private:
    HeapStatistics of_jemalloc() const;
    HeapStatistics of_tcmalloc() const;

    int (*jemalloc_control_)(const char*, void*, std::size_t*, void*, std::size_t) = nullptr;
    int (*tcmalloc_property_)(const char*, std::size_t*) = nullptr;
    void (*tcmalloc_release_)() = nullptr;
};

}  // namespace backlash::probes
