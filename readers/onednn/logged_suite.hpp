#pragma once

#include "readers/reading.hpp"

namespace backlash::readers {

inline constexpr std::string_view emitted_suite_start = "# The problems of ";

/// The file's cases as a suite. Their repeats are their executions over the divisor that those share, which
/// in a log of whole steps is the number of steps. Throws InputError if none can be run.
std::string suite_from(const Reading& reading);

/// Those of one step of a profiled model, with layers that are alike as one.
Reading primitives_of_model(const Record& record);

}  // namespace backlash::readers
