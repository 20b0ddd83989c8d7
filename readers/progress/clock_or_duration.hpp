#pragma once

// A timing that keeps rising is a clock, or a duration that grows. All the evidence is weighed.

#include "readers/progress/draft.hpp"

namespace backlash::readers {

/// Something else that tells how the time of a step went.
struct Witness {
    std::string name;
    std::vector<double> times;  // for each row
    bool is_wall_time = false;  // of one step in ms; else only its course counts, as with a rate
};

struct ClockVerdict {
    bool is_clock = false;
    std::optional<double> growth_if_duration;  // if nothing decides
    std::string witness;                       // the one that did
    double weight = 0;                         // of its own name and values, for a clock
};

/// It falls only to start again, and stands still only if it is too coarse for its lines.
bool can_be_clock(const DraftColumn& column, const std::vector<double>& steps);

/// `steps` are those of a Course.
ClockVerdict weigh_clock(const DraftColumn& column, const std::vector<double>& steps,
                         const std::vector<Witness>& witnesses);

}  // namespace backlash::readers
