#pragma once

#include "experiments/trial_runner.hpp"
#include "records/recorder.hpp"

namespace backlash {

/// Runs the experiments that test the causes of a case's gaps and search for a remedy, and records them.
void investigate(const Lab& lab, const Case& layer, const Measurement& steady, const std::vector<Gap>& gaps,
                 Recorder& recorder, Progress& progress);

}  // namespace backlash
