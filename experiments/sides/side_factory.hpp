#pragma once

#include <memory>

#include "experiments/sides/side_resolution.hpp"
#include "experiments/sides/testbed.hpp"

namespace backlash::experiments {

/// The passes of each case that a side has; empty if it takes any descriptor.
using PassesByCase = Named<std::vector<std::string>>;

/// One side of a comparison, which starts afresh for each pair.
struct SideFactory {
    SideInfo info;
    Context context;
    PassesByCase cases;
    /// Gives the side with that case prepared. Throws Unsupported if it skips the case.
    std::function<std::unique_ptr<Side>(const std::string& id)> start;
};

// One for each kind of side, each in a file of its own.
SideFactory worker_factory(const ResolvedSide& side, const TestbedSettings& settings);
SideFactory gbench_factory(const ResolvedSide& side, const TestbedSettings& settings);

}  // namespace backlash::experiments
