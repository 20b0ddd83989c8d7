#pragma once

#include "probes/preload/board.hpp"
#include "probes/process/heap.hpp"

namespace backlash::probes {

// Both are set as the process begins. Only `watch` gives a board.
inline Heap heap;
inline Board* board = nullptr;

/// Between two steps the heap has none of the tensors that come and go, so a small leak shows.
void read_memory_after_step();
void await_no_steps();

}  // namespace backlash::probes
