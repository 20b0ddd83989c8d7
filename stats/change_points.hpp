#pragma once

// An evenly spaced series as a level plus steps and ramps, by least squares. There is one search: for the
// change that explains most beside those already found.

#include "records/results/soak.hpp"
#include "stats/descriptive.hpp"

namespace backlash::stats {

/// Fewer points at a level are outliers.
inline constexpr std::size_t shortest_level = 3;
/// That noise alone gives a change beyond its margin, anywhere in a series.
inline constexpr double chance_of_a_false_change = 0.01;

/// Level up to `last_before`. A step or ramp has its new level from `last` on; a transient has it up to
/// `last`.
struct Change {
    SeriesShape shape = SeriesShape::steady;
    std::size_t last_before = 0;
    std::size_t last = 0;
    double size = 0;
    double margin = 0;  // the half-width of the size's interval, which allows for noise that wanders

    /// How much of the change has happened at a point, from 0 to 1.
    double progress(std::size_t point) const;
};

enum class Transients { excluded, allowed };

/// The simplest of a step, a ramp and a transient that fits about as well as any. Needs points for two
/// levels.
Change best_change(const Series& values, Transients transients, double chance = chance_of_a_false_change);

struct ChangeFit {
    std::vector<Change> changes;  // steps and ramps, by their starts; a step may lie within a ramp
    Series levels;                // the fit at each point
    double margin = 0;            // of the last level less the first
};

/// Adds changes while each explains more than independent noise of this standard deviation would, until there
/// are `most`. The two steps of a transient come together, and may make it one more.
ChangeFit fit_changes(const Series& values, double noise, std::size_t most);

/// The same without a limit. A series with many changes is fitted in parts, and then only the sizes and the
/// levels hold for the whole, and not the margins.
ChangeFit fit_all_changes(const Series& values, double noise);

/// The fit at each point, with changes at these places.
Series levels_with(const Series& values, const std::vector<Change>& changes);

}  // namespace backlash::stats
