#pragma once

#include "experiments/slurm/slurm_run.hpp"
#include "records/samples/recorder.hpp"

namespace backlash::experiments {

/// Runs shards that each write a record, and records them merged; if it is interrupted, as far as they came.
/// If it throws, it has discarded the record.
void record_on_slurm(const SlurmRun& slurm_run, Recorder& recorder, Progress& progress);

}  // namespace backlash::experiments
