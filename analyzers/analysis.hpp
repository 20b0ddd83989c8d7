#pragma once

#include "records/results/report.hpp"
#include "records/samples/record.hpp"

namespace backlash::analyzers {

/// The report of the command that made the record. The same record always gives the same report.
/// Throws InputError for a record whose lines contradict each other.
Report analyse(const Record& record);

// One function for each command, which adds to what `analyse` has filled in.
void analyse_run(const Record& record, Report& report);
void analyse_comparison(const Record& record, Report& report);
void analyse_soak(const Record& record, Report& report);
void analyse_explanation(const Record& record, Report& report);
void analyse_watch(const Record& record, Report& report);
void analyse_profile(const Record& record, Report& report);
void analyse_tuning(const Record& record, Report& report);
void analyse_bisection(const Record& record, Report& report);
void analyse_history(const Record& record, Report& report);
void analyse_checkup(const Record& record, Report& report);

}  // namespace backlash::analyzers
