#pragma once

#include "cases/case.hpp"
#include "records/results/cases.hpp"
#include "records/samples/entries.hpp"

namespace backlash::analyzers {

/// The median of some samples, its interval, and what the plan says.
PassReport figures_of(const std::vector<double>& ms, const PassPlan& plan);

/// The figures of each pass in its steady state, and the step's time.
void fill_passes(CaseReport& report, const Case& layer, const Measurement& measurement, const Limits& limits);

/// The case itself and each point of its sweep, in order of threads and batch.
std::vector<SweepPoint> sweep_of(const Case& layer, const CaseReport& report,
                                 const std::vector<Trial>& trials, int threads);

}  // namespace backlash::analyzers
