#pragma once

#include "experiments/lab.hpp"
#include "experiments/progress.hpp"
#include "records/recorder.hpp"

namespace backlash {

/// Measures what `doctor` reports: the limits, the noise of a fixed kernel, the probes and denormals.
void run_checkup(const Lab& lab, Recorder& recorder, Progress& progress);

}  // namespace backlash
