#pragma once

#include "readers/text/numbers.hpp"
#include "records/samples/logged.hpp"

namespace backlash::readers {

/// What the user says about a file, where it cannot speak for itself.
struct ReadOptions {
    std::string pattern;
    std::vector<std::string> columns;
    std::optional<Quantity> quantity;
    std::optional<DecimalMark> decimal;
};

}  // namespace backlash::readers
