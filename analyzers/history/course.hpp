#pragma once

#include <map>
#include <optional>
#include <vector>

#include "records/samples/history.hpp"
#include "stats/statistics.hpp"

namespace backlash::analyzers {

/// A comparison's interval holds at every look and for a whole table, so it reaches about this many standard
/// deviations from its centre.
inline constexpr double errors_in_an_interval = 3;

/// A series with one level, the logarithm of a time, for each commit that was measured.
struct Course {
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
Course course_of(const HistorySeries& series, const std::map<std::string, std::size_t>& places);

/// Of the commits that both have. Paired ones must have been measured together.
std::optional<Course> ratio_between(const Course& numerator, const Course& denominator);

/// A change of level that is beyond the threshold and the noise.
struct Move {
    bool is_creep = false;
    /// Points. A step's first at the new level is likeliest `at`. A creep goes from `first` to `last`.
    std::size_t first = 0;
    std::size_t at = 0;
    std::size_t last = 0;
    double size = 0;
    double margin = 0;
};

struct Moves {
    std::vector<Move> sure;
    std::optional<double> unsure_end;  // the last point is this much slower, which may be chance
    bool wanders = false;              // the level moves both ways by itself, more than the threshold
};

struct Standard {
    double least = 0;  // the log ratio that matters
    double alpha = 0;  // the chance of a false step in this series, and that of a false creep
};

Moves moves_in_unpaired(const Series& levels, const Standard& standard);
Moves moves_in_paired(const Course& course, const Standard& standard);

}  // namespace backlash::analyzers
