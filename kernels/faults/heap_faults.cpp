#include "kernels/faults/heap_faults.hpp"

#include <array>
#include <cstdlib>
#include <cstring>

namespace backlash::kernels {
namespace {

/// With only a few, the same free areas would serve them again and again.
constexpr std::size_t blocks_at_once = 64;

/// Stored through a volatile, so that the compiler cannot leave out an allocation that nobody reads.
void* escaped(void* block) {
    static void* volatile last = nullptr;
    last = block;
    return last;
}

void* touched_block(std::size_t bytes) {
    void* block = escaped(std::malloc(bytes));
    return block != nullptr ? std::memset(block, 1, bytes) : nullptr;
}

}  // namespace

// Some buffers are filled and then shrunk to small results. Later ones are a little larger, so they never fit
// the holes between those.
void HeapFault::fragment() {
    constexpr std::size_t result_bytes = 16;
    std::array<void*, blocks_at_once> buffers{};
    for (void*& buffer : buffers) buffer = touched_block(block_bytes_ += result_bytes);
    for (void* buffer : buffers) escaped(std::realloc(buffer, result_bytes));
}

void HeapFault::step() {
    for (owed_bytes_ += bytes_per_step_; owed_bytes_ > 0;
         owed_bytes_ -= static_cast<double>(blocks_at_once * block_bytes_)) {
        if (fault_ == Fault::leak) {
            touched_block(blocks_at_once * block_bytes_);
        } else {
            fragment();
        }
    }
}

}  // namespace backlash::kernels
