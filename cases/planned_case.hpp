#pragma once

#include "cases/case.hpp"

namespace backlash::inline cases {

/// A case that was asked for, from the command line or a suite.
struct PlannedCase {
    std::string id;
    std::optional<std::string> name;
    std::int64_t repeats = 1;
    std::optional<std::string> skipped;  // why it will not be run
    std::optional<double> threshold;     // in a comparison, where it has its own
    BACKLASH_FIELDS(id, name, repeats, skipped, threshold)

    LazyCase parsed;
    /// Throws InputError where the id is no case, as a user's own worker may have it.
    const Case& layer() const { return parsed.get(id); }
    const Case* try_layer() const { return parsed.try_get(id); }
};

}  // namespace backlash::inline cases
