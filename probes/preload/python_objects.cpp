#include "probes/preload/python_objects.hpp"

#include "probes/preload/interposing.hpp"
#include "probes/preload/kept_blocks.hpp"

namespace backlash::probes {
namespace {

/// CPython's PyMemAllocatorEx.
struct PythonAllocator {
    void* context;
    void* (*allocate)(void*, std::size_t);
    void* (*allocate_zeros)(void*, std::size_t, std::size_t);
    void* (*reallocate)(void*, void*, std::size_t);
    void (*release)(void*, void*);
};

void* noted(void* block, std::size_t bytes) {
    constexpr std::size_t largest_small_object = 512;  // a larger one comes from malloc
    if (bytes <= largest_small_object) note_block(block, bytes);
    return block;
}

template <int number>
struct Domain {
    static inline PythonAllocator usual;
    static inline bool is_wrapped;

    static void* allocate(void* context, std::size_t bytes) {
        return noted(usual.allocate(context, bytes), bytes);
    }

    static void* allocate_zeros(void* context, std::size_t count, std::size_t bytes) {
        return noted(usual.allocate_zeros(context, count, bytes), count * bytes);
    }

    static void* reallocate(void* context, void* block, std::size_t bytes) {
        forget_block(block);
        return noted(usual.reallocate(context, block, bytes), bytes);
    }

    static void release(void* context, void* block) {
        forget_block(block);
        usual.release(context, block);
    }

    static void follow(bool is_wanted) {
        if (is_wanted == is_wrapped) return;
        const auto get = function_named<void(int, PythonAllocator*)>("PyMem_GetAllocator");
        const auto set = function_named<void(int, PythonAllocator*)>("PyMem_SetAllocator");
        if (get == nullptr || set == nullptr) return;
        PythonAllocator present{};
        get(number, &present);
        // tracemalloc may have wrapped ours meanwhile, and then goes on calling it.
        if (is_wrapped && present.release != release) return;
        if (is_wanted) usual = present;
        PythonAllocator ours{usual.context, allocate, allocate_zeros, reallocate, release};
        set(number, is_wanted ? &ours : &usual);
        is_wrapped = is_wanted;
    }
};

}  // namespace

void follow_python_objects() {
    constexpr int buffers = 1;
    constexpr int objects = 2;
    Domain<buffers>::follow(tracks_blocks());
    Domain<objects>::follow(tracks_blocks());
}

}  // namespace backlash::probes
