#pragma once

#include "analyzers/drift/logs/log_findings.hpp"
#include "analyzers/drift/watch/sampled_job.hpp"

namespace backlash::analyzers {

/// Gives the slowdowns their causes and their places, and puts them first. `drifts` are of the job's series.
void add_watched_drifts(std::vector<LoggedDrift> drifts, const SampledJob& job, const Record& record,
                        LogResult& log, Report& report);

/// For when better evidence has settled them.
void drop_doubts_about_the_step(Report& report);

}  // namespace backlash::analyzers
