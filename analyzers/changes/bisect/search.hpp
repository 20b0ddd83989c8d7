#pragma once

// The search is a function of its samples. So the same code leads a bisection, resumes one, and gives its
// report again.

#include "analyzers/changes/bisect/leads.hpp"

namespace backlash::analyzers {

/// A part of the change between the ends, and where it came about.
struct Contribution {
    std::vector<Commit> suspects;
    std::optional<Effect> confirmed;  // between the commits around them
    CommitComparison confirmation;
};

/// Where one lead went.
struct Trail {
    Lead lead;
    std::vector<Contribution> contributions;
    std::vector<BisectStep> steps;
    bool is_complete = false;
};

struct SearchOutcome {
    std::vector<BisectSample> ends;
    std::vector<PassChange> pooled_drifts;
    std::vector<Trail> trails;
    bool is_complete = false;
};

SearchOutcome search_commits(const ComparePlan& ends, const BisectPlan& plan, const SampleSource& source);

}  // namespace backlash::analyzers
