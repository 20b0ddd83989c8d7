#pragma once

#include <functional>
#include <span>

#include "analyzers/drift/growth.hpp"
#include "analyzers/drift/logs/log_findings.hpp"

namespace backlash::analyzers {

/// What `watch` saw, as series. The record must outlive it, and have a plan.
class ProcessSamples {
public:
    using Signal = std::function<std::optional<double>(const ProcessSample&)>;

    explicit ProcessSamples(const Record& record);

    const WatchPlan& plan() const { return plan_; }
    const std::vector<const ProcessSample*>& all() const { return samples_; }
    double seconds() const { return samples_.empty() ? 0 : samples_.back()->seconds; }

    /// The mean between two times; nothing if it was not measured then.
    std::optional<double> mean_of(const Signal& signal, double from, double to) const;

    /// Every signal that was measured, from some way into the job up to `onset`, and at the job's end.
    Named<Shift> shifts_at(double onset) const;

    Named<Track> tracks() const;

    std::optional<MemoryCourse> course_of(std::optional<double> AllocatorState::*amount,
                                          std::optional<double> until = {}) const;
    const std::optional<MemoryCourse>& resident() const { return resident_; }

private:
    const WatchPlan& plan_;
    std::vector<const ProcessSample*> samples_;
    std::optional<MemoryCourse> resident_;
};

/// Of the busy threads' time.
std::optional<double> waiting_share(const ProcessSample& sample);

/// What is wrong however the job's speed goes: too many threads, a squeeze, other work, denormals, a leak.
std::vector<Finding> standing_findings(const ProcessSamples& samples, const Record& record);

/// Adds a slowdown as `drift`, as the machine's, or as a doubt, by what moved with it.
void add_watched_drift(LoggedDrift drift, const ProcessSamples& samples, Report& report);

}  // namespace backlash::analyzers
