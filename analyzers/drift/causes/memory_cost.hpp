#pragma once

// What the causes that have to do with memory share.

#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {

/// A major fault waits for a disk, for a time that no signal gives.
inline constexpr double fast_disk_seconds = 1e-4;
inline constexpr double slow_disk_seconds = 1e-2;

/// Memory that grows costs time only where the job has come to wait for its pages.
Sign sign_of_growth(const MemoryCourse& course, const char* amount, const Symptoms& symptoms);

/// Whose the growth is has one answer, that of the memory finding. No other cause is blamed for its time.
Cause unless_anothers_growth(Cause cause, const DriftCause& own, const Inquiry& inquiry);

}  // namespace backlash::analyzers::causes
