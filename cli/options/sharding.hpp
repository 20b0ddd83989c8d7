#pragma once

// The options that split a command's work, and the running of its shards on Slurm.

#include "cli/output.hpp"
#include "experiments/slurm/slurm_run.hpp"

namespace backlash::cli {

/// The command's own options, and then --shard, --executor and theirs.
std::vector<Option> with_sharding_options(std::vector<Option> own);

/// From --shard K/N.
std::optional<Shard> read_shard(const Arguments& arguments);

/// Throws InputError for options that do not go with the executor.
bool wants_slurm(const Arguments& arguments);

/// Throws InputError for bad options.
experiments::SlurmRun open_slurm_run(const experiments::ShardedCommand& command, const Arguments& arguments,
                                     experiments::Progress& progress);

/// Runs the shards of `run` or `compare`, merges their records and reports. Gives the exit status.
int measure_on_slurm(const experiments::ShardedCommand& command, const Arguments& arguments,
                     const Output& output);

}  // namespace backlash::cli
