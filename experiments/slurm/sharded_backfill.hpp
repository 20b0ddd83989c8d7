#pragma once

#include "experiments/slurm/slurm_run.hpp"
#include "store/history_store.hpp"

namespace backlash::experiments {

/// Each shard has a database of its own, since SQLite's locks cannot be trusted across nodes. Gives whether
/// all of them succeeded.
bool backfill_on_slurm(const SlurmRun& slurm_run, const std::vector<Commit>& commits,
                       store::HistoryStore& store, Progress& progress);

}  // namespace backlash::experiments
