#pragma once

#include <memory>

#include "cases/case.hpp"
#include "experiments/sides/onednn_worker.hpp"
#include "experiments/sides/worker.hpp"
#include "probes/machine/placement.hpp"
#include "probes/machine/topology.hpp"
#include "records/samples/entries.hpp"

namespace backlash::experiments {

struct TestbedSettings {
    std::string onednn;
    std::optional<int> threads;
    bool pin = true;
    std::optional<double> timeout_ms;    // for one request; by default it follows from the case's work
    std::string data;                    // that models are trained on
    double usual_patience_ms = 120'000;  // with a command, for a step or for its end
};

/// One library on this machine with one placement of threads: what a command starts its workers from.
class Testbed {
public:
    /// Starts a worker once, to learn and check which library it loads.
    Testbed(TestbedSettings settings, WorkerProgram program);

    const Context& context() const { return context_; }
    std::optional<double> timeout_ms() const { return settings_.timeout_ms; }
    double training_patience_ms() const { return settings_.timeout_ms.value_or(600'000); }
    /// The model with its data.
    Job job_for(const std::string& model_id) const;
    Limits measure_limits() const;

    std::unique_ptr<Worker> start_worker(std::optional<int> threads = {},
                                         const Environment& environment = {}) const;

    /// A fresh worker with the case prepared and not yet run. Throws Unsupported if it skips the case.
    std::unique_ptr<Worker> set_up(const std::string& id, std::optional<int> threads = {},
                                   const Environment& environment = {}) const;

private:
    TestbedSettings settings_;
    WorkerProgram program_;
    probes::Topology topology_;
    Context context_;
};

}  // namespace backlash::experiments
