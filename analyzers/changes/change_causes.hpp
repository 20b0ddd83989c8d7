#pragma once

#include "analyzers/changes/changes.hpp"

namespace backlash::analyzers {

/// The experiments that what was seen of a slower pass makes worth running.
std::vector<Leveller> levellers_for(const PassChange& change, const Pairs& pairs);

/// Whether it has shown that most of the change goes away, or that little does.
bool is_decided(const ChangeTrial& trial, const PassChange& change);

/// Adds where each side's time goes, and what that and the experiments say of the causes.
void explain_change(const PassChange& change, const Pairs& pairs,
                    const std::vector<const ChangeTrial*>& trials, Finding& finding);

}  // namespace backlash::analyzers
