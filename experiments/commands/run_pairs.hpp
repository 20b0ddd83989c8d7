#pragma once

#include "experiments/commands/step_pairs.hpp"

namespace backlash::experiments {

/// Of each side's own time, for a job whose steps show only in its progress lines.
struct ProgressWindow {
    double from_ms = 0;
    double until_ms = 0;
};

/// Runs both commands, in alternating slices or one after the other: to their ends, or through the window.
Pair measure_runs(const JobPrograms& programs, const Launch& launch, bool in_slices,
                  const std::optional<ProgressWindow>& window);

/// Leaves out the start of that job, which has shown its progress.
ProgressWindow window_for(PausedJob& job);

}  // namespace backlash::experiments
