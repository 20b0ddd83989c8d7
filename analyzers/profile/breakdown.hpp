#pragma once

#include "records/results/findings.hpp"

namespace backlash::analyzers {

/// Of the profiles of one pass together. Nothing if they have too few samples to tell.
std::optional<Breakdown> breakdown_of(const std::vector<const TeamProfile*>& profiles,
                                      const ProbeReading* probe);

/// The functions that take most of the threads' time.
std::vector<Place> dearest_functions(const TeamProfile& profile);

}  // namespace backlash::analyzers
