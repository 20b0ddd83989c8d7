#pragma once

#include <memory>

#include "experiments/onednn_worker.hpp"
#include "experiments/worker.hpp"
#include "probes/placement.hpp"
#include "probes/topology.hpp"
#include "records/case.hpp"
#include "records/entries.hpp"

namespace backlash {

struct LabSettings {
    std::string onednn;
    std::optional<int> threads;
    bool pin = true;
    std::optional<double> timeout_ms;  // for one request; by default it follows from the case's work
};

/// A worker with a case prepared in it.
struct Bench {
    std::unique_ptr<Worker> worker;
    Side side;
};

/// One library on this machine with one placement of threads: what a command starts its workers from.
class Lab {
public:
    /// Starts a worker once, to learn and check which library it loads.
    Lab(LabSettings settings, WorkerProgram program);

    const Context& context() const { return context_; }
    std::optional<double> timeout_ms() const { return settings_.timeout_ms; }
    Limits measure_limits() const;

    std::unique_ptr<Worker> start_worker(std::optional<int> threads = {},
                                         const Environment& environment = {}) const;

    /// A fresh worker with the case prepared and not yet run. Throws Unsupported if it skips the case.
    Bench set_up(const std::string& id, std::optional<int> threads = {},
                 const Environment& environment = {}) const;

private:
    LabSettings settings_;
    WorkerProgram program_;
    Topology topology_;
    Context context_;
};

}  // namespace backlash
