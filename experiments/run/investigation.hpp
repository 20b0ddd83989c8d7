#pragma once

#include "experiments/run/trial_runner.hpp"
#include "records/samples/recorder.hpp"

namespace backlash::experiments {

/// Runs the experiments that test the causes of a case's gaps and search for a remedy, and records them.
void investigate(const Testbed& testbed, const Case& layer, const Measurement& steady,
                 const std::vector<Gap>& gaps, Recorder& recorder, Progress& progress);

}  // namespace backlash::experiments
