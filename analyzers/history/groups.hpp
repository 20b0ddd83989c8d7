#pragma once

#include "records/results/history.hpp"

namespace backlash::analyzers {

/// One commit often moves many series, and is one thing to look into.
std::vector<ChangeGroup> groups_in(const HistoryReport& history);

}  // namespace backlash::analyzers
