#pragma once

#include "experiments/sides/testbed.hpp"
#include "experiments/soak/snapshot.hpp"
#include "records/samples/recorder.hpp"

namespace backlash::experiments {

/// A soak whose training has ended.
struct AgedJob {
    Worker& worker;
    const Snapshot& early;
    const Snapshot& late;
};

/// Runs the experiments that the record's symptoms call for, and records them.
void intervene(const Testbed& testbed, const AgedJob& job, Recorder& recorder, Progress& progress);

}  // namespace backlash::experiments
