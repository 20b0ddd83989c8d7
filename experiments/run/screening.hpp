#pragma once

// Which trials of the search for a remedy are worth their time.

#include "analyzers/gaps/gaps.hpp"

namespace backlash::experiments {

/// Why a change is not worth running, if so. `tried` are the trials before it.
std::optional<std::string> reason_to_drop(const Case& layer, const Trial& trial,
                                          const std::vector<Trial>& tried);

/// Whether a trial's first rounds leave hope for any of the gaps.
bool is_promising(const Trial& trial, const std::vector<Gap>& gaps);

}  // namespace backlash::experiments
