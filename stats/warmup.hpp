#pragma once

#include "stats/statistics.hpp"

namespace backlash::stats {

/// How many samples at the start are slower than the level at which the series ends; half of them at most.
std::size_t warmup_length(const Series& ms);

/// Whether the series is still getting faster at its end.
bool is_still_warming(const Series& ms);

}  // namespace backlash::stats
