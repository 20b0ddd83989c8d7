#pragma once

#include <map>

#include "analyzers/drift/timeline.hpp"

namespace backlash::analyzers {

/// What the name of a signal starts with: the share of a group of tensors, and a column of a log.
inline constexpr std::string_view denormals_of_group = "denormal_";
inline constexpr std::string_view denormals_in_log = "logged ";

/// Where the time went that some parts of a job gained.
struct GainedTime {
    std::map<Activity, double> ms;
    double in_kernels_ms = 0;
    std::map<Phase, double> by_phase;

    double total_ms() const;
    double share_of(Activity activity) const;
    bool is_mostly_in(Phase phase) const;
};

/// What a job's memory gained while its blocks were followed.
struct KeptMemory {
    std::vector<Place> where;     // that allocated it, the largest first
    std::optional<Place> holder;  // a line that keeps autograd's graphs alive
    std::map<Contents, double> shares;

    seen::KeptAs most() const;
};

/// What the signals show by themselves, before any experiment.
struct Symptoms {
    Named<Shift> shifts;  // of the signals that were measured
    std::size_t cpus = 0;
    std::optional<MemoryCourse> in_use;
    std::optional<MemoryCourse> held;
    std::optional<MemoryCourse> resident;
    bool grew_before = false;          // a slowdown came suddenly, and memory had been growing already
    bool met_denormals_later = false;  // the slowdown was well under way before the threads met any
    /// In a second, late in a job whose verbose log tells.
    std::optional<double> new_primitives;
    // These are from a watched job's stacks.
    std::optional<double> creation_share;  // late in the job
    std::optional<GainedTime> gained;      // empty where no part grew
    std::optional<KeptMemory> kept;
    std::optional<double> trimmed_bytes;

    /// Takes the three amounts from this period.
    void read_memory(const Timeline& timeline, const Period& period, std::optional<double> sudden_at);

    // These give 0 for a signal that was not measured.
    double late(std::string_view signal) const { return shifts.value_or(signal, {}).late; }
    double rise_of(std::string_view signal) const { return late(signal) - shifts.value_or(signal, {}).early; }
    /// For a signal that is a share of the time: the share of the late time that its rise takes.
    double cost_of(std::string_view signal) const;

    bool has_moved_threads() const;
    /// Whether busy threads were added, so that there are more than CPUs.
    bool has_more_threads() const;
    bool is_crowded() const;
    /// Whether the job's threads have come to wait for each other.
    bool crowds_itself() const;
    /// The rise in the share of the time that other work or a quota took, and whether it is notable.
    double starvation() const;
    bool is_starved() const;

    /// Whether what grew is free memory that the allocator holds.
    bool grows_unused() const;
    /// Whether memory had not stopped growing, and was not growing before a sudden slowdown.
    bool grows_with_slowdown() const;
    /// The groups of tensors that have many. Nothing where no tensor was looked at.
    std::optional<seen::Denormals> stored_denormals() const;
    bool stores_denormals() const { return !stored_denormals().value_or(seen::Denormals{}).shares.empty(); }
    /// Nothing unless steps create primitives.
    std::optional<seen::Creations> creations() const;
};

}  // namespace backlash::analyzers
