#pragma once

#include <fnmatch.h>

#include <optional>
#include <string>

#include "base/fields.hpp"

namespace backlash::inline cases {

/// The threshold under the case's id or name, else under the longest shell pattern that matches either.
inline std::optional<double> threshold_for(const Named<double>& by_pattern, const std::string& id,
                                           const std::string& name = "") {
    std::optional<double> found;
    std::size_t longest = 0;
    for (const auto& [pattern, threshold] : by_pattern) {
        if (pattern == id || pattern == name) return threshold;
        const bool matches = fnmatch(pattern.c_str(), id.c_str(), 0) == 0 ||
                             (!name.empty() && fnmatch(pattern.c_str(), name.c_str(), 0) == 0);
        if (!matches || pattern.size() <= longest) continue;
        found = threshold;
        longest = pattern.size();
    }
    return found;
}

}  // namespace backlash::inline cases
