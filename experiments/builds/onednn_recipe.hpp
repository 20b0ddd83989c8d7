#pragma once

#include "experiments/builds/build.hpp"

namespace backlash::experiments {

/// With a command that builds the primitives of the recipe's cases, unless the user gave one.
BuildRecipe completed_for_onednn(BuildRecipe recipe);

}  // namespace backlash::experiments
