// Counts allocations by standing in front of the allocator that the process would otherwise use, be it
// glibc's or a preloaded one. Memory is still freed by that allocator directly.

#include <dlfcn.h>

#include <atomic>
#include <cstddef>
#include <new>

#include "probes/process/allocator.hpp"

#ifdef __SANITIZE_ADDRESS__

void backlash::probes::start_counting_allocations() {}

std::optional<backlash::probes::AllocationCount> backlash::probes::stop_counting_allocations() {
    return std::nullopt;
}

#else

namespace {

std::atomic<bool> counting;
std::atomic<std::size_t> calls;
std::atomic<std::size_t> bytes;

void count(std::size_t size) {
    if (!counting.load(std::memory_order_relaxed)) return;
    calls.fetch_add(1, std::memory_order_relaxed);
    bytes.fetch_add(size, std::memory_order_relaxed);
}

/// Since glibc 2.34, a dlsym that succeeds does not allocate, so this cannot recurse.
template <class Function>
Function* next(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

void backlash::probes::start_counting_allocations() {
    calls = 0;
    bytes = 0;
    counting = true;
}

std::optional<backlash::probes::AllocationCount> backlash::probes::stop_counting_allocations() {
    counting = false;
    return AllocationCount{static_cast<double>(calls), static_cast<double>(bytes)};
}

extern "C" {

void* malloc(std::size_t size) noexcept {
    static auto* const real = next<void*(std::size_t)>("malloc");
    count(size);
    return real(size);
}

void* calloc(std::size_t nmemb, std::size_t size) noexcept {
    static auto* const real = next<void*(std::size_t, std::size_t)>("calloc");
    count(nmemb * size);
    return real(nmemb, size);
}

void* realloc(void* ptr, std::size_t size) noexcept {
    static auto* const real = next<void*(void*, std::size_t)>("realloc");
    count(size);
    return real(ptr, size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
    static auto* const real = next<void*(std::size_t, std::size_t)>("aligned_alloc");
    count(size);
    return real(alignment, size);
}

int posix_memalign(void** memptr, std::size_t alignment, std::size_t size) noexcept {
    static auto* const real = next<int(void**, std::size_t, std::size_t)>("posix_memalign");
    count(size);
    return real(memptr, alignment, size);
}

}  // extern "C"

// jemalloc and tcmalloc bring an operator new that does not go through malloc. Their operator delete frees
// what their malloc gave, so it needs no stand-in.
// NOLINTBEGIN(misc-new-delete-overloads)
void* operator new(std::size_t size) {
    if (void* block = malloc(size)) return block;
    throw std::bad_alloc();
}

void* operator new[](std::size_t size) {
    return operator new(size);
}
// NOLINTEND(misc-new-delete-overloads)

#endif
