#pragma once

#include "experiments/git/builds.hpp"

namespace backlash {

/// With a command that builds the primitives of the recipe's cases, unless the user gave one.
BuildRecipe completed_for_onednn(BuildRecipe recipe);

}  // namespace backlash
