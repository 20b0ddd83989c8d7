#pragma once

#include <variant>

#include "analyzers/changes/changes.hpp"

namespace backlash::analyzers {

/// A difference between two commits, on a scale on which those of several commits add up: a log ratio, or
/// bytes a step.
struct Effect {
    Effect(Metric of, const PassChange& ratio);
    explicit Effect(const MemoryChange& memory);

    Metric metric;
    std::variant<PassChange, MemoryChange> change;
    double size = 0;
    std::optional<stats::Interval> interval;

    const std::string& case_id() const;
    /// `more` memory counts as slower.
    Verdict verdict() const;
    /// With another threshold for a ratio.
    Verdict verdict_beyond(double least) const;
    bool differs() const { return verdict() == Verdict::slower || verdict() == Verdict::faster; }
    /// Whether its interval is narrow beside a change of that size.
    bool is_precise(double beside) const;
    /// For the search. The change itself stays as it was measured.
    Effect scaled_by(double factor) const;
};

/// Of two soaks of one length, each weighed by its precision.
Effect pooled_drift(const Effect& earlier, const Effect& later);

}  // namespace backlash::analyzers
