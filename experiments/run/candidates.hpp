#pragma once

// The changes that might be a remedy.

#include "analyzers/gaps/gaps.hpp"

namespace backlash::experiments {

/// Every change that bears on one of the gaps: other variants of the layer, later implementations, fewer
/// threads.
std::vector<Change> changes_to_try(const Case& layer, const std::vector<Gap>& gaps,
                                   const Named<std::vector<std::string>>& later_implementations, int threads);

/// All the changes at once, unless two contradict each other.
std::optional<Change> combined(const Case& layer, const std::vector<Change>& changes);

}  // namespace backlash::experiments
