#pragma once

#include <functional>

#include "records/samples/recorder.hpp"

namespace backlash::experiments {

/// Measures those cases, and records how each ended. One that fails or is skipped does not stop the others.
/// `measure` gets a case's place in the list.
void walk_cases(const std::vector<std::size_t>& indices, Recorder& recorder,
                const std::function<void(std::size_t place)>& measure);

}  // namespace backlash::experiments
