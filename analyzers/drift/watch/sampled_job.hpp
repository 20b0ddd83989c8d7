#pragma once

#include "analyzers/drift/live_trials.hpp"
#include "analyzers/drift/symptoms.hpp"
#include "analyzers/drift/watch/sampled_steps.hpp"
#include "records/results/findings.hpp"
#include "records/samples/record.hpp"

namespace backlash::analyzers {

/// What `watch` saw, as a timeline. The record must outlive it, and have a plan.
struct SampledJob {
    explicit SampledJob(const Record& record);

    const WatchPlan& plan;
    std::vector<const ProcessSample*> samples;  // without those of its ending, or of an experiment
    Timeline timeline;
    std::optional<double> new_primitives;  // in a second, late in the job
    std::vector<LoggedSeries> progress;
    SampledSteps steps;
    std::vector<JudgedTrial> trials;

    double seconds() const { return timeline.seconds.empty() ? 0 : timeline.seconds.back(); }
    /// The last share of its time.
    Period last(double share) const { return {.from = (1 - share) * seconds()}; }

    /// As it was then, but with all its trials.
    SampledJob up_to(double end) const;

    /// From some way into the job up to `onset`, against the job's end.
    Symptoms symptoms_at(double onset, bool is_sudden) const;
};

inline double resident_in(const ProcessSample* sample) {
    return sample->allocator.resident_bytes.value_or(0);
}

/// Of the busy threads' time.
std::optional<double> waiting_share(const ProcessSample& sample);

/// What is wrong however the job's speed goes: too many threads, a squeeze, other work.
std::vector<Finding> standing_findings(const SampledJob& job, const Symptoms& symptoms, const Record& record);

}  // namespace backlash::analyzers
