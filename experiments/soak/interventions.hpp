#pragma once

#include "analyzers/drift/soak/soaked_job.hpp"
#include "experiments/sides/testbed.hpp"
#include "experiments/soak/snapshot.hpp"

namespace backlash::experiments {

/// A soak whose training has ended.
struct AgedJob {
    Worker& worker;
    const Snapshot& early;
    const Snapshot& late;
};

/// Where each experiment goes as soon as it is done.
struct TrialSink {
    std::function<void(const SoakTrial&)> trial;
    std::function<void(const MemoryTrial&)> release;
};

struct Questions {
    std::optional<double> slowdown;  // that is already known to be the job's own; else its series tells
    std::vector<Intervention> also;  // to run in any case
    bool replays_first = false;      // and takes its word if it finds no slowdown
};

/// Runs the experiments that the symptoms call for.
void intervene(const Testbed& testbed, const AgedJob& job, analyzers::SoakedJob& soaked,
               const Questions& questions, const TrialSink& sink, Progress& progress);

/// The one experiment for a side without snapshots: its old process against fresh ones.
SoakTrial replay_afresh(Side& aged, const std::function<std::unique_ptr<Side>()>& start,
                        const analyzers::SoakedJob& soaked);

}  // namespace backlash::experiments
