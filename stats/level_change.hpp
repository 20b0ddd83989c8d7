#pragma once

// Least-squares fits of one change of level to an evenly spaced series.

#include "records/results/soak.hpp"
#include "stats/statistics.hpp"

namespace backlash::stats {

/// Level up to `last_before`. A step or ramp has its new level from `last` on; a transient has it up to
/// `last`.
struct LevelChange {
    SeriesShape shape = SeriesShape::steady;
    std::size_t last_before = 0;
    std::size_t last = 0;
    double size = 0;
    double margin = 0;  // the half-width of the size's interval

    /// How much of the change has happened at a point, from 0 to 1.
    double progress(std::size_t point) const;
};

/// The simplest of a step, a ramp and, if allowed, a transient that fits about as well as any.
LevelChange fit_level_change(const Series& values, bool allow_transient);

/// Replaces points that stand far from their neighbours, two in a row at most. It leaves edges and slopes
/// alone.
Series without_spikes(const Series& values);

/// The standard deviation of the noise from point to point, which no trend or outlier inflates.
double local_noise(const Series& values);

}  // namespace backlash::stats
