#pragma once

#include "experiments/pairing/pair_source.hpp"
#include "records/samples/record.hpp"

namespace backlash::experiments {

struct PairedSoakRequest {
    std::size_t index = 0;  // of the case in the plan
    std::vector<std::string> passes;
    double ms = 0;
    bool stops_early = false;      // once a regression is sure
    bool is_known_slower = false;  // from the fresh pairs
    bool has_experiments = false;
};

/// Lets one long-lived process of each side take the same steps in short turns, and records them as they go.
/// Throws as `PairSource::measure` does.
void soak_pair(const PairSource& source, const ComparePlan& plan, const PairedSoakRequest& request,
               const std::function<void(const Entry&)>& keep, Progress& progress);

}  // namespace backlash::experiments
