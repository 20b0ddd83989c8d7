#pragma once

#include "reports/document.hpp"

namespace backlash::reports {

/// With at most so many findings, and so many rows in a table, of which unchanged ones go first. It says what
/// it left out.
std::vector<Block> abridged(const std::vector<Block>& blocks, std::size_t most_findings,
                            std::size_t most_rows, const char* where_all_is);

}  // namespace backlash::reports
