#pragma once

#include "records/samples/record.hpp"

namespace backlash::analyzers {

/// What the job printed, as far as it was recorded, without the times that an experiment had a hand in.
std::vector<LoggedSeries> progress_in(const Record& record);

/// Without those that left the job's pace as it was.
std::vector<const LiveTrial*> disturbing_trials(const Record& record);

/// Whether any experiment ran between those two seconds.
bool meets_a_trial(const std::vector<const LiveTrial*>& trials, double from, double to);

}  // namespace backlash::analyzers
