#pragma once

#include "analyzers/soak/outcomes.hpp"

namespace backlash {

/// A slowdown whose cause is sought.
struct Inquiry {
    const SoakEvidence& evidence;
    double slowdown;
    bool is_jobs_own;  // and not the machine's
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
