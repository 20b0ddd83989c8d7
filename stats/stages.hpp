#pragma once

// A change that lasts, which may have come in stages.

#include "stats/change_points.hpp"

namespace backlash::stats {

/// Its size is the last level less the first.
struct Course : Estimate {
    std::vector<Change> stages;  // steps and ramps, all of the same sign
    Series levels;               // the fit at each point

    /// The first point that has left the early level.
    std::size_t onset = 0;
};

Course course_of(const Series& values, const Change& change);

/// One step or ramp, or several where the evidence is for that. A series that moves both ways by as much has
/// no stages: that is noise. `least` is the smallest stage.
Course best_course(const Series& values, double least, double chance);

}  // namespace backlash::stats
