#pragma once

#include "records/results/report.hpp"

namespace backlash::analyzers {

/// A series that became slower is drift only if a finding says so, which has had the signals and the
/// experiments before it. This gives the others their verdicts, so that the table agrees with the headline
/// and the status.
void reconcile_verdicts(Report& report);

}  // namespace backlash::analyzers
