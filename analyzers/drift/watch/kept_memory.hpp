#pragma once

#include "analyzers/drift/watch/sampled_job.hpp"

namespace backlash::analyzers {

/// From the last search for a leak that can tell. Nothing unless what it found accounts for the growth.
std::optional<KeptMemory> kept_memory_in(const SampledJob& job, const Record& record);

}  // namespace backlash::analyzers
