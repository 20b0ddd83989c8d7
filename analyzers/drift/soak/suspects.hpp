#pragma once

#include "analyzers/drift/blame.hpp"
#include "analyzers/drift/soak/outcomes.hpp"

namespace backlash::analyzers {

/// A slowdown whose cause is sought.
struct Inquiry {
    const SoakEvidence& evidence;
    double slowdown;
    bool is_jobs_own;        // and not the machine's
    bool is_paired = false;  // an experiment showed it, and not only the series

    /// How much of the slowdown a rise in some share of the time accounts for.
    double explained_by(std::string_view signal) const {
        return evidence.symptoms.rise_of(signal) / (1 - 1 / slowdown);
    }
};

/// One for each thing about the job that can slow it.
std::vector<Cause> judge_job(const Inquiry& inquiry);

/// One for each thing about the machine.
std::vector<Cause> judge_machine(const Inquiry& inquiry);

/// "makes the step 1.26x faster [1.21, 1.30]"
std::string effect_in_words(const Ratio& speedup);

}  // namespace backlash::analyzers
