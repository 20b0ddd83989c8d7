#pragma once

#include <optional>
#include <string>
#include <vector>

namespace backlash::reports {

/// Cases that are every combination of a few parameters.
struct Grid {
    std::string common;  // the kind, and the parameters that do not vary
    std::vector<std::string> parameters;
    std::vector<std::vector<std::string>> values;  // for each case
};

std::optional<Grid> grid_of(const std::vector<std::string>& ids);

}  // namespace backlash::reports
