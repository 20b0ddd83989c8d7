#pragma once

// What can be said from a log alone. No cause is more than suspected here.

#include "analyzers/drift/logs/logged_timeline.hpp"
#include "records/results/report.hpp"
#include "records/samples/record.hpp"

namespace backlash::analyzers {

/// A series that became slower.
struct LoggedDrift {
    Finding finding;
    Named<Shift> signals;      // from the log's other columns
    bool is_relative = false;  // it shows against the other columns, which share its machine
    bool is_sudden = false;
    double onset_share = 0;  // of the series' length
    std::optional<double> onset_seconds;
    Track slowdowns;  // against its early level, by the second where those are known
};

/// Adds the shape of each column, and memory that grows. The slowdowns are left to the caller, which may know
/// more.
std::vector<LoggedDrift> judge_series(const LoggedSeries& series, const DriftRule& rule, LogResult& log,
                                      Report& report);

/// Adds the cases, their gaps and their reference fallbacks.
void judge_logged_cases(const Record& record, double gap, LogResult& log, Report& report);

/// Adds where a verbose log's time went, and findings on reorders and creation.
void judge_trace(const Record& record, LogResult& log, Report& report);

/// From timestamps: how slow the kernels were over time, and how far apart their executions.
std::vector<LoggedSeries> series_in_trace(const Record& record);

/// Gives the gaps what `--replay` found.
void add_replay(const Record& record, LogResult& log, Report& report);

/// All of the above but the replay, for the record's trace and those series.
std::vector<LoggedDrift> judge_logs(const Record& record, std::vector<const LoggedSeries*> all,
                                    const ExplainPlan& plan, LogResult& log, Report& report);

/// The cases that are worth a replay, the worst first.
std::vector<PlannedCase> worst_cases(const std::vector<LoggedCase>& cases, double gap);

}  // namespace backlash::analyzers
