#pragma once

#include <span>

#include "analyzers/profile/sampled_stacks.hpp"
#include "records/results/seen/drift.hpp"

namespace backlash::analyzers {

/// A watched job's code over time, in spans of whole steps. It points into the record.
class SampledSteps {
public:
    /// The steps are the probe's, or else those of `progress`.
    SampledSteps(const Record& record, const std::vector<LoggedSeries>& progress);

    struct Span {
        double seconds = 0;  // at its end
        double label = 0;    // the steps up to there
        double steps = 0;
        double ms = 0;
        Series phase_ms;                // as `job_phases`, or empty
        std::map<int, double> kind_ms;  // of the samples
        std::vector<Series> layer_ms;   // for a few of its steps
    };
    using Spans = std::span<const Span>;
    using Stack = SampledStacks::Stack;

    SampledStacks sampled;
    std::map<int, Stack> stacks;  // by the kind of sample
    std::vector<Span> spans;      // after the warm-up, and apart from experiments
    std::string axis = "step";
    bool is_counted = false;  // by the probe

    /// Those that end in it.
    Spans within(const Period& seconds) const;

    /// Of the leading thread's time. Nothing without samples.
    std::optional<double> share_of(bool (*holds)(const Stack&), const Period& seconds) const;

    /// The time of a step, as a log would have it.
    LoggedSeries series() const;
    /// The time of each phase in a step, by the second.
    Named<Track> phases() const;

private:
    void add_counted(const std::vector<const LiveTrial*>& trials, const Record& record);
    void add_printed(const std::vector<const LiveTrial*>& trials, const LoggedSeries& progress);
};

/// The innermost line of the user's own, or the nearest thing to it that has a name. Null for an empty stack.
const Frame* place_of(const SampledStacks::Stack& stack);
Place place_at(const Frame& frame);
/// The largest first.
void sort_by_share(std::vector<Place>& places);

Activity activity_of(const SampledStacks::Stack& stack);

}  // namespace backlash::analyzers
