#pragma once

#include "analyzers/changes/parts.hpp"
#include "analyzers/changes/soak/paired_soak_view.hpp"
#include "stats/change_points.hpp"

namespace backlash::analyzers {

/// How the ratio of the sides moves from the start of a paired soak to its end. What the machine does to both
/// is not in it.
class PairedDrift {
public:
    /// A look on the way gets only a `share` of the chance of a false drift.
    PairedDrift(const PairedSoakView& soak, const ComparePlan& plan, double share = 1);

    PassChange change;                // without an interval if the soak is too short
    std::optional<double> sudden_at;  // in seconds, unless it is gradual
    Track fit;                        // the ratio by the second

    /// Each part's drift along the same course. Nothing without an interval.
    std::optional<StepSplit> split() const;

private:
    using Read = std::function<double(const PairedStretch&)>;

    Series in_bins(const Read& read, double (*average)(Series)) const;
    Series calm_course(const Read& read) const;
    Series log_ratios_of(const std::vector<std::size_t>& parts) const;
    stats::Change course_of(const Series& values) const;
    void fit_course();
    void add_stalls();

    const PairedSoakPlan& plan_;
    double chance_;
    std::vector<std::vector<const PairedStretch*>> bins_;
    Series progress_;  // of the change in each bin, from 0 to 1
};

std::optional<MemoryChange> memory_change_in(const PairedSoakView& soak, const ComparePlan& plan);

/// Whether a regression is sure, and nothing else is suspected that more time would settle.
bool may_stop_early(const PairedSoakView& soak, const ComparePlan& plan, bool is_known_slower);

}  // namespace backlash::analyzers
