#pragma once

#include "stats/descriptive.hpp"

namespace backlash::stats {

/// A rise in logarithms of times, by their points.
struct Rise {
    std::size_t settled = 0;  // the first after the warm-up
    std::size_t onset = 0;
    std::size_t end = 0;
    double early_level = 0;
    double size = 0;
};

/// Shared machines have a slow state that comes and goes. A rise may be one more spell of it if the series
/// has come back from that level before, or has gone back to the early one since.
bool comes_and_goes(const Series& logs, const Rise& rise);

}  // namespace backlash::stats
