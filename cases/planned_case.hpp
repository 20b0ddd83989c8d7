#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/fields.hpp"

namespace backlash::inline cases {

/// A case that was asked for, from the command line or a suite.
struct PlannedCase {
    std::string id;
    std::optional<std::string> name;
    std::int64_t repeats = 1;
    std::optional<std::string> skipped;  // why it will not be run; if absent, the id parses
    std::optional<double> threshold;     // in a comparison, where it has its own
    BACKLASH_FIELDS(id, name, repeats, skipped, threshold)
};

}  // namespace backlash::inline cases
