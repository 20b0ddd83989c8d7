#pragma once

#include "analyzers/history/commit_levels.hpp"
#include "records/results/history.hpp"

namespace backlash::analyzers {

/// The changes in a case's series by their commits, oldest first, with which are open, fixed or accepted.
std::vector<HistoryChange> changes_from(std::vector<LevelChange> found, const CommitLevels& series,
                                        const std::string& case_id, const HistoryPlan& plan, double least);

}  // namespace backlash::analyzers
