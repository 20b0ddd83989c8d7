#pragma once

#include <map>
#include <optional>
#include <vector>

#include "records/samples/history.hpp"
#include "stats/change_points.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {

/// A comparison's interval holds at every look and for a whole table, so it reaches about this many standard
/// deviations from its centre.
inline constexpr double errors_in_an_interval = 3;

/// A series with one level, the logarithm of a time, for each commit that was measured.
struct CommitLevels {
    std::vector<std::size_t> commits;  // rising
    Series levels;
    std::vector<std::optional<std::size_t>> impls;

    // Only where it is paired.
    std::vector<std::size_t> bases;  // the earlier point that each was measured against; the first has itself
    Series variances;                // of that measurement; NaN where it has no interval

    std::size_t size() const { return levels.size(); }
    bool is_paired() const { return !bases.empty(); }
};

/// Paired ratios are chained, so the speed of the machine on each day does not come into it.
CommitLevels levels_of(const HistorySeries& series, const std::map<std::string, std::size_t>& places);

/// Of the commits that both have. Paired ones must have been measured together.
std::optional<CommitLevels> ratio_between(const CommitLevels& numerator, const CommitLevels& denominator);

/// A change of level that is beyond the threshold and the noise.
struct LevelChange {
    bool is_creep = false;
    /// Points. A step's first at the new level is likeliest `at`. A creep goes from `first` to `last`.
    std::size_t first = 0;
    std::size_t at = 0;
    std::size_t last = 0;
    double size = 0;
    std::optional<double> margin;  // none where there are too few commits to know the noise by
};

struct LevelChanges {
    std::vector<LevelChange> sure;
    std::optional<double> unsure_end;  // the last point is this much slower, which may be chance
    bool wanders = false;              // the level moves both ways by itself, more than the threshold
};

struct Significance {
    double least = 0;  // the log ratio that matters
    double alpha = 0;  // the chance of a false step in this series, and that of a false creep
};

/// With the points, between `from` and `to`, at which it may have led from one segment to the other.
LevelChange placed(LevelChange step, const Series& levels, double noise,
                   const std::pair<stats::Segment, stats::Segment>& around, std::size_t from, std::size_t to);

LevelChanges changes_in_unpaired(const Series& levels, const Significance& significance);
LevelChanges changes_in_paired(const CommitLevels& series, const Significance& significance);

}  // namespace backlash::analyzers
