#pragma once

#include "records/samples/history.hpp"

namespace backlash::reports {

/// One row for each timing, by commit.
std::string render_history_csv(const std::vector<Commit>& commits, const std::vector<HistorySeries>& all);

}  // namespace backlash::reports
