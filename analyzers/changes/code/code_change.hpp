#pragma once

#include "analyzers/changes/changes.hpp"

namespace backlash::analyzers {

/// From the pairs that profiled this pass. Nothing if none did.
std::optional<CodeChange> code_change_of(const PassChange& change, const Pairs& pairs);

/// Adds where a change lies: in the user's functions, or else in the layers or phases of a step.
void locate(const PassChange& change, const Pairs& pairs, const ComparePlan& plan, Finding& finding);

/// Functions that have grown, in a pass that is not slower.
std::vector<Finding> grown_functions(const PassChange& change, const CodeChange& code);

/// Whether more profiles may yet tell which function is behind a change.
bool awaits_profile(const PassChange& change, const Pairs& pairs);

}  // namespace backlash::analyzers
