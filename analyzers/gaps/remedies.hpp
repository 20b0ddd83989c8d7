#pragma once

// Which trials show a remedy.

#include "analyzers/gaps/trials.hpp"

namespace backlash::analyzers {

/// Whether the change takes back a notable share of the gap.
bool helps(const Trial& trial, const Gap& gap);

/// The screened trials whose change helps this gap and the layer as a whole, the best first.
std::vector<const Trial*> ranked_for(const Gap& gap, const Case& layer, const std::vector<Trial>& trials);

/// Whether a confirming trial shows the same results and a layer that is faster beyond doubt.
bool is_verified(const Trial& trial, const Case& layer);

/// The best verified trial with a change that helps this gap, if any.
const Trial* remedy_for(const Gap& gap, const Case& layer, const std::vector<Trial>& trials);

}  // namespace backlash::analyzers
