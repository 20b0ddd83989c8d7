#pragma once

// Series drawn from the turns of a side.

#include <string>

#include "records/samples/entries.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {

std::size_t rounds_of(const Samples& side);

/// The rounds in which anything on this side was still warming up.
std::size_t warmup_rounds(const Samples& side);
std::size_t warmup_rounds(const Measurement& measurement);

// Both sides lose the same rounds, so that pairs stay pairs. Enough are kept for an interval, if there were.
Measurement without_warmup(Measurement measurement);
Trial without_warmup(Trial trial);

/// A pass together with the reorders that it needs.
Series with_reorders(const Samples& side, const std::string& pass);

/// The whole step: as timed, or else as the sum of its passes and their reorders.
Series whole_step(const Samples& side);

}  // namespace backlash::analyzers
