#pragma once

#include <map>

#include "analyzers/changes/changes.hpp"

namespace backlash::analyzers {

/// What one function took in each pair. Its calls of each Python function of a package are kept apart, since
/// a script's main loop would otherwise hide a line among all of its model's work.
struct FunctionCost {
    FunctionChange about;  // with its dearest line
    Series base_ms;
    Series new_ms;
    double variance = 0;  // of the mean difference, had its samples fallen at random
    bool is_named = true;
};

std::vector<const PairedProfile*> profiles_of(const std::string& pass, const Pairs& pairs);

std::vector<FunctionCost> function_costs(const std::vector<const PairedProfile*>& profiles);

/// Those of the new side, each with what it has gained.
std::vector<FoldedStack> differential_stacks(const std::vector<const PairedProfile*>& profiles);

}  // namespace backlash::analyzers
