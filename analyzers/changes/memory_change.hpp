#pragma once

#include "analyzers/changes/changes.hpp"

namespace backlash::analyzers {

/// What a side may gain before it is stopped, for the machine's sake.
double room_to_grow(const Machine& machine);

/// By the memory in use or the resident one, whichever says more. It has no case and no pass. Nothing where
/// neither was read.
std::optional<MemoryChange> memory_change_between(const MemoryTrack& base, const MemoryTrack& changed);

/// From the long pairs of a pass. They are short, so two must agree on a difference.
std::optional<MemoryChange> memory_change_of(const std::string& pass, const Pairs& pairs);

/// Whether there is only one, and it shows a difference.
bool may_leak(const std::string& pass, const Pairs& pairs);

/// Whether the first deserves the reader's attention more.
bool says_more(const MemoryChange& one, const MemoryChange& other);

/// A note, where that of the new side is far higher.
std::optional<Finding> higher_peak(const MemoryChange& change);

/// For `more`, `less`, or a leak on both sides. Its causes are left open.
std::optional<Finding> finding_for(const MemoryChange& change);

}  // namespace backlash::analyzers
