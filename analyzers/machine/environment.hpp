#pragma once

// Findings about the setting, which make every figure less trustworthy.

#include <vector>

#include "records/results/report.hpp"

namespace backlash::analyzers {

Finding environment_finding(Suspect suspect, std::string summary, std::string advice);

/// An unoptimised build, too many threads, two OpenMP runtimes.
std::vector<Finding> check_setting(const Context& context);

/// `waiting` is the share of the time in which a thread was ready and had no CPU.
Finding contention_finding(double waiting, const std::string& during);

}  // namespace backlash::analyzers
