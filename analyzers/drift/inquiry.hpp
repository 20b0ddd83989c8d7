#pragma once

#include "analyzers/blame.hpp"
#include "analyzers/drift/live_trials.hpp"
#include "analyzers/drift/symptoms.hpp"

namespace backlash::analyzers {

/// One of a timeline's signals.
struct Signal {
    const char* name;
    const char* meaning;
    Unit unit = Unit::share;
};

/// What a cause's signals show, before any experiment.
struct Sign {
    enum class Course { unread, absent, there_before, moved } course;
    Evidence evidence;
    /// Bounds on the share of the late time that its move costs.
    double least_cost = 0;
    double most_cost = 1;
    const char* lead = nullptr;  // how the user can find out, where these bounds do not tell

    Sign& costing(double share) {
        least_cost = most_cost = share;
        return *this;
    }
};

/// A slowdown whose cause is sought.
struct Inquiry {
    const Symptoms& symptoms;
    double slowdown = 1;
    const Outcomes* outcomes = nullptr;  // null where no experiment can be run
    bool is_jobs_own = true;             // and not the machine's
    bool is_paired = false;              // an experiment showed it, and not only the series
    const LiveTrials* live = nullptr;

    bool has_slowed() const { return slowdown > 1; }
    /// The share of the slowdown that something accounts for which costs this share of the late time.
    double explained_by(double cost) const;
    /// Whether the rise in a share of the time accounts for so much of the slowdown.
    bool is_explained_by(std::string_view signal, double share = negligible_share) const {
        return explained_by(symptoms.cost_of(signal)) >= share;
    }
    std::optional<Ratio> speedup(Intervention what) const {
        return outcomes != nullptr ? outcomes->speedup(what) : std::nullopt;
    }

    /// Unread if the signal is not there. Its cost is left open.
    Sign by_signal(const Signal& signal, bool has_moved) const;
    Sign by_share_of_time(const Signal& signal) const {
        return by_signal(signal, true).costing(symptoms.cost_of(signal.name));
    }

    /// By the share of what some parts of the job gained. Without stacks it has no evidence.
    Sign by_gain_in(Activity activity) const;

    /// The one rule: a suspect has moved with the slowdown, and is shown to be large enough for it.
    Cause weighed(Sign sign) const;

    /// What an experiment that removes the cause adds to the verdict of its signal.
    Cause tested(Cause cause, Intervention what, const std::optional<Ratio>& gain) const;
    Cause tested(Cause cause, Intervention what) const {
        return tested(std::move(cause), what, speedup(what));
    }

    /// The same for an experiment on the live job.
    Cause proved(Cause cause, const Sign& sign, Intervention what) const;

    /// Confirms a cause that makes threads wait, if the start of the run waits as well when it is replayed
    /// now.
    Cause reproduced(Cause cause, const Signal& signal) const;
};

}  // namespace backlash::analyzers
