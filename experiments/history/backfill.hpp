#pragma once

#include "experiments/compare/comparison.hpp"
#include "records/results/report.hpp"
#include "store/history_store.hpp"

namespace backlash::experiments {

/// The first commit is the base of the others. `A..B` follows first parents from A, and `B` from the root.
/// Throws InputError for a range that is unknown or empty.
std::vector<Commit> commits_to_backfill(const std::string& range, const std::string& repository);

/// Compares each of the shard's commits with the first that builds, and stores the result at once. It leaves
/// out those that were measured in this way before, and those that do not build. Gives the other failures.
/// Throws MeasurementError if all commits fail.
std::vector<Unjudged> backfill(std::vector<Commit> commits, const Shard& shard, const BuildRecipe& recipe,
                               const CompareSettings& settings, store::HistoryStore& store,
                               Progress& progress);

}  // namespace backlash::experiments
