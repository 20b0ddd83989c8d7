#pragma once

#include <map>

#include "analyzers/drift/soak/soaked_job.hpp"

namespace backlash::analyzers {

/// The lines of one paired soak, which must outlive it.
struct PairedSoakView {
    explicit PairedSoakView(const PairedSoakPlan& of) : plan(&of) {}
    PairedSoakView(const PairedSoakPlan& of, const std::vector<PairedStretch>& all,
                   const std::vector<PairedTrial>& experiments = {});
    explicit PairedSoakView(const WholeSoak& whole)
        : PairedSoakView(whole.plan, whole.stretches, whole.trials) {}

    const PairedSoakPlan* plan;
    std::vector<const PairedStretch*> stretches;
    std::vector<const PairedTrial*> trials;

    double seconds() const { return stretches.empty() ? 0 : stretches.back()->new_.seconds; }
    /// As if it had been that much shorter.
    PairedSoakView until(double last_second) const;

    /// One side as a soak by itself. There must be a stretch.
    SoakedJob job_of(Whose side, std::size_t cpus) const;
};

/// By the index of the case.
std::map<std::size_t, PairedSoakView> paired_soaks_in(const Record& record);

}  // namespace backlash::analyzers
