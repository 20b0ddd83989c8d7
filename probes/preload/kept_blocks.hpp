#pragma once

// While backlash asks for it, the probe follows a sample of the blocks that the job allocates. It tells only
// of those that are alive at a census, since a step frees nearly all that it allocates.

#include <cstddef>

#include "probes/preload/posting.hpp"

namespace backlash::probes {

bool tracks_blocks();

/// `block` may be null.
void note_block(void* block, std::size_t bytes);
/// Before it is freed.
void forget_block(void* block);

/// At the end of a step. A process that takes none has its census in any allocation.
void take_census_if_due();

void forget_blocks_in_fork();

}  // namespace backlash::probes
