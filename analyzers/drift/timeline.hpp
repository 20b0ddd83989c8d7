#pragma once

#include <functional>

#include "analyzers/drift/growth.hpp"
#include "records/results/seen/drift.hpp"
#include "records/results/seen/series.hpp"
#include "stats/stalls.hpp"
#include "stats/trend.hpp"

namespace backlash::analyzers {

/// Before a slowdown, and during it.
struct Periods {
    Period early;
    Period late;
};

/// What it takes for a series to have slowed.
struct DriftRule {
    double threshold = 0;
    double chance = stats::chance_of_a_false_change;
};

using TrendRule = std::function<stats::Trend(const Series& positions, const Series& times)>;

/// A job over time, row by row: what a soak measured, what `watch` sampled, or what a log says. A value that
/// is not known is NaN.
struct Timeline {
    Series positions;  // rising: seconds, or a log's own steps
    Series labels;     // along the axis
    Series seconds;    // empty where they are not known
    std::string axis = "step";
    Named<Series> series;  // times
    Named<Series> signals;

    /// The known values, by their positions.
    Track track_of(const Series& by_row, const Period& period = {}) const;
    Named<Track> tracks() const;

    std::optional<double> mean_of(const Series& by_row, const Period& period) const;
    /// Of each signal that is known in both periods.
    Named<Shift> shifts(const Periods& periods) const;

    /// Nothing for too few values.
    std::optional<MemoryCourse> growth_of(const Series& bytes, const Period& period = {}) const;

    /// The shape that the rule finds in some times.
    SeriesReport describe(std::string name, const Series& times, const TrendRule& rule) const;

    /// Tells of the series' stalls and draws them. Where they are many and cost the threshold somewhere, this
    /// also gives the shape of what they add to its time. The points are by row.
    std::optional<SeriesReport> describe_stalls(SeriesReport& of, const stats::StepPoints& by_row,
                                                const DriftRule& rule) const;
};

/// For a series that has left its level.
seen::Onset onset_in(const SeriesReport& series);

template <class Sample>
using Reading = std::type_identity_t<std::function<std::optional<double>(const Sample&)>>;

template <class Sample>
Series column_of(const std::vector<const Sample*>& samples, const Reading<Sample>& read) {
    Series values;
    for (const Sample* sample : samples) values.push_back(read(*sample).value_or(NAN));
    return values;
}

/// By the second, with these signals and those that every kind of sample has.
template <class Sample>
Timeline timeline_of(const std::vector<const Sample*>& samples, Named<Reading<Sample>> readings) {
    readings["steal"] = [](const Sample& one) { return one.system.steal; };
    readings["throttled"] = [](const Sample& one) { return one.system.throttled; };
    readings["cpu_pressure"] = [](const Sample& one) { return one.system.cpu_pressure; };
    readings["memory_pressure"] = [](const Sample& one) { return one.system.memory_pressure; };
    readings["megahertz"] = [](const Sample& one) { return one.system.megahertz; };
    readings["celsius"] = [](const Sample& one) { return one.system.celsius; };
    readings["in_use_bytes"] = [](const Sample& one) { return one.allocator.in_use_bytes; };
    readings["held_bytes"] = [](const Sample& one) { return one.allocator.held_bytes; };
    readings["resident_bytes"] = [](const Sample& one) { return one.allocator.resident_bytes; };
    readings["minor_faults"] = &Sample::minor_faults;
    readings["major_faults"] = &Sample::major_faults;
    const Series seconds = column_of(samples, &Sample::seconds);
    Timeline timeline{seconds, seconds, seconds, "second"};
    for (const auto& [name, read] : readings) timeline.signals[name] = column_of(samples, read);
    return timeline;
}

}  // namespace backlash::analyzers
