#pragma once

// Findings about the setting, which make every figure less trustworthy.

#include "analyzers/blame.hpp"
#include "records/results/report.hpp"

namespace backlash::analyzers {

/// An unoptimised build, too many threads, two OpenMP runtimes.
std::vector<Finding> check_setting(const Context& context);

/// Adds a note if a case that was measured is in bf16, and the processor only emulates that.
void note_emulation(const std::vector<CaseReport>& cases, Report& report);

}  // namespace backlash::analyzers
