#pragma once

// The choices of the search for a remedy. experiments/run/investigation.cpp runs it.

#include "analyzers/gaps/trials.hpp"

namespace backlash::analyzers {

/// Every change that bears on one of the gaps: the layer's rewrites, later implementations, fewer threads.
std::vector<Change> changes_to_try(const Case& layer, const std::vector<Gap>& gaps,
                                   const Named<std::vector<std::string>>& later_implementations, int threads);

/// Why a change is not worth running, if so. `tried` are the trials before it.
std::optional<std::string> reason_to_drop(const Case& layer, const Trial& trial,
                                          const std::vector<Trial>& tried);

/// Whether a trial's first rounds leave hope for any of the gaps.
bool is_promising(const Trial& trial, const std::vector<Gap>& gaps);

/// The screened trials whose change helps this gap and the whole step, the best first.
std::vector<const Trial*> ranked_for(const Gap& gap, const Case& layer, const std::vector<Trial>& trials);

/// All the changes at once, unless two contradict each other.
std::optional<Change> combined(const Case& layer, const std::vector<Change>& changes);

/// Whether a confirming trial shows the same results and a whole step that is surely faster.
bool is_verified(const Trial& trial, const Case& layer);

/// The best verified trial with a change that helps this gap, if any.
const Trial* remedy_for(const Gap& gap, const Case& layer, const std::vector<Trial>& trials);

}  // namespace backlash::analyzers
