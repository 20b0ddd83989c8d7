#pragma once

#include "analyzers/soak/outcomes.hpp"

namespace backlash {

/// The controls follow the machine only roughly, and one process can be this much slower than another by
/// luck. A smaller slowdown needs a signal or an experiment within one process.
inline constexpr double beyond_luck = 1.2;

/// A slowdown whose cause is sought.
struct Inquiry {
    const SoakEvidence& evidence;
    double slowdown;
    bool is_jobs_own;        // and not the machine's
    bool is_paired = false;  // an experiment showed it, and not only the series
};

/// One for each thing about the job that can slow it.
std::vector<Cause> judge_job(const Inquiry& inquiry);

/// One for each thing about the machine.
std::vector<Cause> judge_machine(const Inquiry& inquiry);

/// What to change in the user's own code or setting.
std::string fix_for(Suspect suspect);

/// "makes the step 1.26x faster [1.21, 1.30]"
std::string effect_in_words(const Ratio& speedup);

}  // namespace backlash
