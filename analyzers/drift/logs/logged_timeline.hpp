#pragma once

#include "analyzers/drift/timeline.hpp"
#include "records/samples/logged.hpp"

namespace backlash::analyzers {

/// The rows of one series of a log.
class LoggedTimeline : public Timeline {
public:
    LoggedTimeline(const LoggedSeries& logged, const DriftRule& rule);

    /// `rounding` is the last printed digit, as a share of a value.
    SeriesReport shape_of(const std::string& name, const Series& by_row, double rounding) const;

    std::optional<SeriesReport> stalls_of(const LoggedColumn& column, SeriesReport& row) const;

    std::optional<double> median_of(const Series& by_row, const Period& period = {}) const;

    /// The median after a slowdown over that before it.
    std::optional<double> shift_of(const Series& by_row, const SeriesReport& slowdown) const;

private:
    bool begins_with_a_signal(double onset) const;
    std::optional<stats::Trend> climb_within_epochs(const Series& by_row, double first,
                                                    double threshold) const;

    Series epoch_starts_;
    DriftRule rule_;
};

/// From the end of the warm-up.
Periods periods_around(const SeriesReport& slowdown);

}  // namespace backlash::analyzers
