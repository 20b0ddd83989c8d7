#pragma once

#include <functional>

#include "experiments/compare/arena.hpp"
#include "records/record.hpp"

namespace backlash {

struct CompareSettings {
    CaseSelection selection;
    LabSettings lab;
    double threshold = 0.02;
    double budget_ms = 30'000;  // for one case
};

using Comparison = std::function<void(Recorder&, Progress&)>;

/// Finds the cases that the sides share, and gives what measures them. Throws InputError if the sides are of
/// kinds that cannot meet, or share no case.
Comparison prepare_comparison(const ResolvedSide& base, const ResolvedSide& changed,
                              const CompareSettings& settings, Progress& progress);

// The parts that live and saved sides share.

/// Fills in the plan's cases, their number of passes, and the cases of one side only.
void choose_cases(ComparePlan& plan, const Repertoire& base, const Repertoire& changed,
                  const CaseSelection& selection);
Comparison prepare_saved_comparison(const ResolvedSide& base, const ResolvedSide& changed,
                                    const CompareSettings& settings);

}  // namespace backlash
