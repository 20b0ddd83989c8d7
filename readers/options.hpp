#pragma once

#include "readers/numbers.hpp"
#include "records/job/logged.hpp"

namespace backlash {

/// What the user says about a file, where it cannot speak for itself.
struct ReadOptions {
    std::string pattern;
    std::vector<std::string> columns;
    std::optional<Quantity> quantity;
    std::optional<DecimalMark> decimal;
};

}  // namespace backlash
