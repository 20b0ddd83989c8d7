#pragma once

// The one table of causes, for `soak`, `watch` and `explain`.

#include "analyzers/drift/inquiry.hpp"

namespace backlash::analyzers {

enum class Owner { job, machine };

/// An experiment that `watch --prove` can make on a live job.
struct LiveExperiment {
    Intervention what;
    bool (*is_worth_trying)(const Symptoms&);
    /// What the experiment did, as lines of Python.
    std::string (*code)(const LiveTrial&);
    bool lasts = false;  // switching it off does not bring the slowdown back
};

/// Something that can slow a job as it runs.
struct DriftCause {
    const char* name;
    Owner owner;
    Sign (*sign)(const Inquiry&);
    /// What experiments and the other causes add to the verdict on its sign.
    Cause (*test)(Cause, const Inquiry&) = nullptr;
    /// What to change in the user's own code or setting.
    const char* fix;
    Intervention experiment{};
    bool (*is_worth_trying)(const Inquiry&) = nullptr;
    std::optional<LiveExperiment> live;

    Cause judge(const Inquiry& inquiry) const;
    /// With this name, and with the fix if it is blamed.
    Cause named(Cause cause) const;
};

// Each is a file of this folder. A soak runs their experiments in this order: a trim cannot be undone.
// clang-format off
#define BACKLASH_DRIFT_CAUSES \
    affinity,                 \
    oversubscription,         \
    primitive_creation,       \
    denormals,                \
    workload,                 \
    gc,                       \
    data,                     \
    io,                       \
    growing_work,             \
    contention,               \
    quota,                    \
    frequency,                \
    memory_pressure,          \
    page_faults,              \
    leak,                     \
    allocator
// clang-format on

namespace causes {
extern const DriftCause BACKLASH_DRIFT_CAUSES;
std::vector<DriftCause> all();
bool has_lasting_effect(Intervention what);
}  // namespace causes

/// The verdicts on all causes, the likeliest first. Only those of the owner that the inquiry names are
/// blamed.
std::vector<Cause> judge_causes(const Inquiry& inquiry);

struct Blame {
    std::optional<Owner> owner;  // of the suspect that explains most
    std::vector<Cause> causes;
};

/// The same, where only the signals can tell whose doing the slowdown is.
Blame blame_by_signals(const Inquiry& inquiry);

/// For an experiment that removes another cause too: what it takes back may be that one's.
Cause unless_explained(Cause cause, const DriftCause& other, const Inquiry& inquiry);

/// The first that is worth trying and has not been run.
std::optional<Intervention> next_experiment(const Inquiry& inquiry);

}  // namespace backlash::analyzers
