#pragma once

#include "readers/reading.hpp"

namespace backlash::readers {

struct ShapeRow {
    std::string id;
    std::optional<std::string> pass;  // where a cell names it, and not the titles
};

/// Makes cases of a table's rows. Rows with the same id are samples of one case.
void add_shapes(const std::vector<ShapeRow>& rows, std::vector<DraftColumn> columns, Reading& reading);

}  // namespace backlash::readers
