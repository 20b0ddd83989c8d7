#pragma once

#include <functional>

#include "analyzers/changes/changes.hpp"

namespace backlash::analyzers {

/// Of one part, round by round. It is short, so few rounds meet a change of the machine within it, and their
/// median is sharper than that of whole steps.
double log_ratio_of_part(const Series& before, const Series& after);

/// Their places in the plan.
std::vector<std::size_t> all_parts_of(const std::vector<Part>& parts);

/// For each pair of a model, what its parts' own ratios add up to. That scatters less than the whole step's,
/// but misses time that is lost in another part each step. Nothing if the whole steps show such time.
std::optional<Series> log_ratios_by_parts(const Pairs& pairs, double threshold);

/// The change of the sum of these parts, by their places in the plan. `alpha` is the chance for its interval.
using PartRule = std::function<Estimate(const std::vector<std::size_t>& parts, double alpha)>;

/// From one time of each side in each pair. It is looked at once, when the step is settled, so a plain
/// interval will do.
Estimate estimate_from(const Series& base_ms, const Series& new_ms, double alpha);

PassChange row_of_part(const PassChange& step, std::string name, const Estimate& estimate);

/// A step's change, split among its phases and layers. They share a chance of a wrong interval of their own.
class StepSplit {
public:
    StepSplit(const PassChange& step, const std::vector<Part>& base, const std::vector<Part>& changed,
              double alpha, const PartRule& rule);

    /// The phases, and then the layers as they run.
    std::vector<PassChange> rows;

    /// Adds where the change lies, and the implementation if that was replaced there.
    void explain(Finding& finding) const;

    /// Nothing unless backward has lost ground against forward.
    std::optional<Finding> widening(bool is_over_time) const;

private:
    std::vector<std::optional<Place>> places_;  // of the rows that no other is a part of
    bool is_slower_;
};

/// From the pairs of a model or of a PyTorch job. Nothing for any other case.
std::optional<StepSplit> split_of(const PassChange& step, const Pairs& pairs, const ComparePlan& plan);

std::optional<Finding> widening_between(const PassChange& forward, const PassChange& backward,
                                        bool is_over_time);

}  // namespace backlash::analyzers
