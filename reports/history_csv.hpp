#pragma once

#include "records/history/timings.hpp"

namespace backlash {

/// One row for each timing, by commit.
std::string render_history_csv(const std::vector<Commit>& commits, const std::vector<HistorySeries>& all);

}  // namespace backlash
