#pragma once

#include "experiments/lab.hpp"
#include "experiments/soak/snapshot.hpp"
#include "records/recorder.hpp"

namespace backlash {

/// A soak whose training has ended.
struct AgedJob {
    Worker& worker;
    const Snapshot& early;
    const Snapshot& late;
};

/// Runs the experiments that the record's symptoms call for, and records them.
void intervene(const Lab& lab, const AgedJob& job, Recorder& recorder, Progress& progress);

}  // namespace backlash
