#pragma once

#include <memory>

#include "experiments/sides/side_resolution.hpp"
#include "experiments/sides/testbed.hpp"

namespace backlash::experiments {

/// The passes of each case that a side has; empty if it takes any descriptor.
using PassesByCase = Named<std::vector<std::string>>;

struct PairRequest {
    std::string id;
    std::vector<std::string> passes;  // those still undecided
    bool is_first = false;            // the first pair also compares results and reads the probes
    double allowance_ms = 0;
};

/// Where two live sides meet.
class PairSource {
public:
    virtual ~PairSource() = default;

    /// Starts a fresh process of each side and lets them take turns. Throws Unsupported if a side skips the
    /// case, and MeasurementError if one fails or their results differ.
    virtual Pair play(const PairRequest& request) = 0;

    // Filled in when the source is made.
    Context context;
    SideInfo base;
    SideInfo new_;
    PassesByCase base_cases;
    PassesByCase new_cases;
};

std::unique_ptr<PairSource> worker_pairs(const ResolvedSide& base, const ResolvedSide& changed,
                                         const TestbedSettings& settings);
std::unique_ptr<PairSource> gbench_pairs(const ResolvedSide& base, const ResolvedSide& changed,
                                         const TestbedSettings& settings);

}  // namespace backlash::experiments
