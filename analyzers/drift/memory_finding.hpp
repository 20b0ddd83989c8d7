#pragma once

#include "analyzers/drift/symptoms.hpp"
#include "records/results/findings.hpp"

namespace backlash::analyzers {

/// For resident memory that keeps growing, the likeliest first.
std::vector<Cause> causes_of_growth(const Symptoms& symptoms, const MemoryTrial* trial);

/// Nothing unless resident memory keeps growing. `trial` is null where nothing was given back to test it.
std::optional<Finding> memory_finding(const Symptoms& symptoms, const MemoryTrial* trial,
                                      std::optional<double> bytes_left);

}  // namespace backlash::analyzers
