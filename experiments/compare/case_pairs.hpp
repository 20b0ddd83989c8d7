#pragma once

#include "experiments/compare/comparison.hpp"

namespace backlash::experiments {

/// Takes pairs until each pass has its verdict, and then the functions behind it. Gives whether any is
/// slower.
bool measure_case(const PairSource& source, const ComparePlan& plan, std::size_t index,
                  const CompareSettings& settings, Recorder& recorder, Progress& progress);

}  // namespace backlash::experiments
