#pragma once

// What differs between the two sides, apart from the time.

#include "analyzers/changes/changes.hpp"

namespace backlash::analyzers {

/// Signals that moved together with a pass's time. None is an experiment, so none is more than suspected.
std::vector<Cause> reasons_for(const PassChange& change, const Pairs& pairs);

/// A finding where creating a pass, or running it for the first time, takes much longer.
std::vector<Finding> slower_starts(const PassChange& change, const Pairs& pairs, const ComparePlan& plan);

/// Debug builds, threads, ISA, OpenMP runtime and allocator.
std::vector<Finding> setting_differences(const ComparePlan& plan);

/// False for a mere rename, such as gemm:jit to x64:gemm:jit.
bool is_other_implementation(const std::string& before, const std::string& after);

}  // namespace backlash::analyzers
