#pragma once

#include <functional>
#include <span>

#include "analyzers/logs/log_findings.hpp"
#include "analyzers/series/growth.hpp"

namespace backlash {

/// What `watch` saw, as series. The record must outlive it, and have a plan.
class Glances {
public:
    using Signal = std::function<std::optional<double>(const Glance&)>;

    explicit Glances(const Record& record);

    const WatchPlan& plan() const { return plan_; }
    const std::vector<const Glance*>& all() const { return glances_; }
    double seconds() const { return glances_.empty() ? 0 : glances_.back()->seconds; }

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
    std::vector<const Glance*> glances_;
    std::optional<MemoryCourse> resident_;
};

/// Of the busy threads' time.
std::optional<double> waiting_share(const Glance& glance);

/// What is wrong however the job's speed goes: too many threads, a squeeze, other work, denormals, a leak.
std::vector<Finding> standing_findings(const Glances& glances, const Record& record);

/// Adds a slowdown as `drift`, as the machine's, or as a doubt, by what moved with it.
void add_watched_drift(LoggedDrift drift, const Glances& glances, Report& report);

}  // namespace backlash
