#pragma once

// Where each row lies in its job, by the log's own counts.

#include "readers/progress/draft.hpp"

namespace backlash::readers {

/// The rows of one run, oldest first, with each step once.
struct Course {
    std::string axis = "row";
    std::vector<std::size_t> rows;
    /// Rising. Steps that start again with each epoch are a fraction after the epoch's number.
    std::vector<double> labels;
    /// Since the row before, or the start. NaN where that is unknown, as after a restart.
    std::vector<double> steps;
    std::vector<double> epoch_starts;
    std::vector<std::string> remarks;
};

/// A count that goes back to its start begins a new run. One that goes back part of the way is a job that was
/// resumed, of which the first attempt at each step is kept, since the second has to warm up again.
std::vector<Course> runs_in(const std::vector<Place>& places, Laps laps);

}  // namespace backlash::readers
