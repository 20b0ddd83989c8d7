#pragma once

// The job's side of a `TrialPlan`.

namespace backlash::probes {

/// What `switch_after_step` gives in an experiment on Python's collector.
inline constexpr int keep_frozen = -1;
inline constexpr int keep_thawed = -2;

/// Switches what the probe can by itself, and gives what is left to the caller: one of those, a number of
/// threads, or 0 for the job as it was. `threads` is how many it has now.
int switch_after_step(int threads, bool can_freeze);

/// The same for a job that marks its steps.
void switch_at_mark();

/// The turn that is under way then does not count.
void switch_off();
/// From the handler of a signal.
void switch_off_if_overdue();
void switch_off_in_fork();

void note_collection(bool starts);

}  // namespace backlash::probes
