#pragma once

#include "analyzers/blame.hpp"
#include "analyzers/drift/outcomes.hpp"
#include "analyzers/drift/symptoms.hpp"

namespace backlash::analyzers {

/// One of a timeline's signals.
struct Signal {
    const char* name;
    const char* meaning;
    Unit unit = Unit::share;
};

/// A slowdown whose cause is sought.
struct Inquiry {
    const Symptoms& symptoms;
    double slowdown = 1;
    const Outcomes* outcomes = nullptr;  // null where no experiment can be run
    bool is_jobs_own = true;             // and not the machine's
    bool is_paired = false;              // an experiment showed it, and not only the series

    bool has_slowed() const { return slowdown > 1; }
    /// Of the late time.
    double lost_share() const { return 1 - 1 / slowdown; }
    /// Whether the rise in a share of the time accounts for so much of the slowdown.
    bool is_explained_by(std::string_view signal, double share = negligible_share) const {
        return symptoms.rise_of(signal) >= share * lost_share();
    }
    std::optional<Ratio> speedup(Intervention what) const {
        return outcomes != nullptr ? outcomes->speedup(what) : std::nullopt;
    }

    /// Suspected if the signal agrees, ruled out if not, and not measurable if it could not be read.
    Cause by_signal(const Signal& signal, bool agrees) const;
    Cause by_share_of_time(const Signal& signal) const {
        return by_signal(signal, is_explained_by(signal.name));
    }

    /// What an experiment that removes the cause adds to the verdict of its signal.
    Cause tested(Cause cause, Intervention what, const std::optional<Ratio>& gain) const;
    Cause tested(Cause cause, Intervention what) const {
        return tested(std::move(cause), what, speedup(what));
    }

    /// Confirms a cause that makes threads wait, if the start of the run waits as well when it is replayed
    /// now.
    Cause reproduced(Cause cause, const Signal& signal) const;
};

}  // namespace backlash::analyzers
