#pragma once

// Findings about the setting, which make every figure less trustworthy.

#include "analyzers/blame.hpp"

namespace backlash::analyzers {

/// An unoptimised build, too many threads, two OpenMP runtimes.
std::vector<Finding> check_setting(const Context& context);

}  // namespace backlash::analyzers
