#pragma once

// Tables that show builds side by side, as bug reports and pull requests do.

#include "readers/tables/cells.hpp"
#include "readers/tables/shape_times.hpp"

namespace backlash::readers {

struct Builds {
    std::vector<std::size_t> names;    // the columns that say what a row times
    std::vector<std::size_t> columns;  // the base first
    std::optional<Meaning> meaning;    // that a title over the names gives to all
};

/// Nothing unless the rows have names, and several columns hold the same timing under other titles.
std::optional<Builds> builds_in(const std::vector<std::string>& titles, bool is_ruled,
                                const Cells& first_row);

/// Gives the reading the figures as cases, and the record of a comparison of each build with the first.
void add_builds(const std::vector<ShapeRow>& rows, std::vector<DraftColumn> builds, Reading& reading);

}  // namespace backlash::readers
