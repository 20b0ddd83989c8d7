#pragma once

// The job's side of a `TrialPlan`.

namespace backlash::probes {

/// What `switch_after_step` gives while Python's collector is to be frozen.
inline constexpr int keep_frozen = -1;

/// Switches what the probe can by itself, and gives what is left to the caller: `keep_frozen`, a number of
/// threads, or 0 for the job as it was. `threads` is how many it has now.
int switch_after_step(int threads, bool can_freeze);

/// The same for a job that marks its steps.
void switch_at_mark();

void switch_off();
void switch_off_in_fork();

void note_collection(bool starts);

}  // namespace backlash::probes
