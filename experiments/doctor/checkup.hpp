#pragma once

#include "experiments/progress.hpp"
#include "experiments/sides/testbed.hpp"
#include "records/samples/recorder.hpp"

namespace backlash::experiments {

/// Measures what `doctor` reports: the limits, the noise of a fixed kernel, the probes and denormals.
void run_checkup(const Testbed& testbed, Recorder& recorder, Progress& progress);

}  // namespace backlash::experiments
