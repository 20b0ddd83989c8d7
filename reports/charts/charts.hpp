#pragma once

// The charts that sections put into a document. Each is nothing where the report has nothing to draw.

#include <span>

#include "records/results/report.hpp"
#include "reports/charts/chart.hpp"

namespace backlash::reports {

std::optional<Chart> chart_of_passes(const Report& report, std::size_t most_cases);
std::optional<Chart> chart_of_remedies(const Report& report);
std::optional<Chart> chart_of_roofline(const Report& report);
std::optional<Chart> chart_of_sweep(const CaseReport& entry);
std::optional<Chart> chart_of_trace(const TraceReport& trace);
std::optional<Chart> chart_of_topology(const Machine& machine, const ProbeReading& probe);

std::optional<Chart> chart_of_changes(const CompareResult& compared);
std::optional<Chart> chart_of_pairs(std::span<const PassChange> changes);
std::optional<Chart> chart_of_bisection(const BisectReport& bisect);

/// Of one case's passes. The more series a history has, the fewer points each gets.
std::optional<Chart> chart_of_history(const std::vector<const SeriesHistory*>& passes,
                                      const HistoryReport& history);

/// A soak or a watched job: its speed, and under that its signals. `training` is null for a job.
std::optional<Chart> chart_of_timeline(const std::vector<SeriesReport>& all, const Named<Track>& signals,
                                       const TrainingReport* training);

/// The ratio of the sides, and under that the signals of both.
std::optional<Chart> chart_of_paired_soak(const PairedSoakReport& soak);

/// Those of a log that are not on the timeline, with a chart for each kind of axis.
std::vector<Chart> charts_of_series(const std::vector<SeriesReport>& all);

}  // namespace backlash::reports
