#pragma once

#include "analyzers/history/course.hpp"
#include "records/results/history.hpp"

namespace backlash::analyzers {

/// The moves of a case's course by their commits, oldest first, with which are open, fixed or accepted.
std::vector<HistoryChange> changes_from(std::vector<Move> moves, const Course& course,
                                        const std::string& case_id, const HistoryPlan& plan, double least);

}  // namespace backlash::analyzers
