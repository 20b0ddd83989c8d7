#pragma once

#include "experiments/compare/comparison.hpp"

namespace backlash::experiments {

struct BisectSettings {
    std::string good;
    std::string bad;
    BuildRecipe recipe;
    CompareSettings compare;
};

/// Builds the ends, and gives what searches between them. It goes on from the record of the same search, if
/// that was cut short. Throws InputError for ends that are unknown, or have no commits between them.
Comparison prepare_bisection(const BisectSettings& settings, Progress& progress);

}  // namespace backlash::experiments
