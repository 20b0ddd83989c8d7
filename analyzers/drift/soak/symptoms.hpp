#pragma once

#include "analyzers/drift/soak/timeline.hpp"

namespace backlash::analyzers {

/// Every signal under its name in the report.
Named<Signal> signals_of(const Timeline& timeline);

/// What the signals show by themselves, before any experiment.
struct Symptoms {
    explicit Symptoms(const Timeline& timeline);

    Named<Shift> shifts;  // of the signals that were measured
    /// Each of these is a phrase with figures, where it was seen.
    std::optional<std::string> denormals;
    std::optional<std::string> moved_threads;
    std::optional<std::string> creation;
    bool threads_share_cpus = false;
    std::optional<MemoryCourse> in_use;
    std::optional<MemoryCourse> held;
    std::optional<MemoryCourse> resident;

    /// How much a signal rose; 0 if it was not measured.
    double rise_of(std::string_view signal) const;
    /// The rise in the share of the time that other work or a quota took, and whether it is notable.
    double starvation() const;
    bool is_starved() const;
};

/// The experiments that would test these symptoms, in the order in which they must run.
std::vector<Intervention> interventions_for(const Timeline& timeline, const Symptoms& symptoms);

}  // namespace backlash::analyzers
