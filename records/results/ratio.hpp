#pragma once

#include <optional>

#include "base/fields.hpp"

namespace backlash::inline records {

/// A figure whose interval is absent where there were too few rounds for one.
struct Ratio {
    double ratio = 0;
    std::optional<double> low;
    std::optional<double> high;
    BACKLASH_FIELDS(ratio, low, high)
};

}  // namespace backlash::inline records
