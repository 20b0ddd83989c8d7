#pragma once

#include "experiments/sides/testbed.hpp"
#include "records/samples/recorder.hpp"

namespace backlash::experiments {

/// One of these is set.
struct SoakLength {
    std::optional<std::int64_t> steps;
    std::optional<double> epochs;
    std::optional<double> ms;
};

struct SoakSettings {
    Job job;
    SoakLength length;
    double threshold = 0.05;
    std::optional<Fault> fault;
    bool experiments = true;
};

/// Trains, records as it goes, and then tests what the signals suggest. A worker that fails ends the soak,
/// and that is recorded too.
void run_soak(const Testbed& testbed, const SoakSettings& settings, Recorder& recorder, Progress& progress);

}  // namespace backlash::experiments
