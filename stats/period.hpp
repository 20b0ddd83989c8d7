#pragma once

#include <optional>

#include "stats/descriptive.hpp"

namespace backlash::stats {

struct Cycle {
    std::size_t points = 0;
    double height = 0;  // of the average cycle, from trough to crest
};

/// The shortest pattern that an evenly spaced series repeats at least four times.
std::optional<Cycle> find_cycle(const Series& values);

}  // namespace backlash::stats
