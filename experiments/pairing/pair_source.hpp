#pragma once

#include "experiments/sides/side_factory.hpp"

namespace backlash::experiments {

/// What one pair may take if enough of them are to fit in the budget.
inline double allowance_in(double budget_ms) {
    return budget_ms / 20;
}

/// By the faster side, unless that made the other's turns far too long.
inline double execution_for_turns(double one_ms, double other_ms) {
    return std::max(std::min(one_ms, other_ms), std::max(one_ms, other_ms) / 10);
}

struct PairRequest {
    std::size_t index = 0;  // of the case in the plan
    std::string id;
    std::vector<std::string> passes;  // those still undecided
    bool is_first = false;            // the first pair also compares results and reads the probes
    double allowance_ms = 0;
    Named<double> long_ms;              // for which each side runs a pass that looks for stalls
    std::vector<std::string> profiled;  // those of the passes that need only to be sampled
    bool seeks_small_functions = false;
    Named<double> execution_ms;  // by which turns are sized, once earlier pairs have shown it
};

/// The two sides of a comparison. A process has a speed of its own, so they are measured in many fresh pairs.
struct PairSource {
    SideFactory base;
    SideFactory new_;
    std::function<Pair(const PairRequest&)> of_commands;  // which take their turns in ways of their own

    /// Starts each side afresh and lets them take turns. Throws Unsupported if the base skips the case, and
    /// MeasurementError if only the new side does, one fails or their results differ.
    Pair measure(const PairRequest& request) const;
};

/// Throws InputError unless the sides are programs that can meet.
PairSource open_pair_source(const ResolvedSide& base, const ResolvedSide& changed,
                            const TestbedSettings& settings);

}  // namespace backlash::experiments
