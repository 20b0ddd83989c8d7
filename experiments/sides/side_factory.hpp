#pragma once

#include <memory>

#include "cases/training/model_case.hpp"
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
    std::function<std::unique_ptr<Side>(const std::string& id, const Environment& more)> start;
    std::shared_ptr<const Testbed> testbed;                // of a library or a worker
    std::function<std::unique_ptr<SoakSide>()> start_job;  // of a command that takes steps

    bool can_soak() const { return testbed || start_job; }

    /// A worker with cases of its own may have one with a model's name.
    bool trains(const std::string& id) const { return cases.empty() && is_model(id); }
};

// One for each kind of side, each in a file of its own.
SideFactory worker_factory(const ResolvedSide& side, const TestbedSettings& settings);
SideFactory gbench_factory(const ResolvedSide& side, const TestbedSettings& settings);

}  // namespace backlash::experiments
