#pragma once

#include "stats/descriptive.hpp"

namespace backlash::stats {

/// Times with the changes of some controls taken out.
struct Adjustment {
    Series powers;   // one for each control
    Series divisor;  // the product of the controls to those powers
};

/// One regression of the log times on the log controls. A job is bound by one control, by another or by some
/// of each, so the powers are not negative and add up to 1 at most. NaN stands for a missing value.
Adjustment regress_on(const std::vector<Series>& controls, const Series& times);

}  // namespace backlash::stats
