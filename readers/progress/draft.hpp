#pragma once

// Every layout of log and table gives its numbers in this form, and one function makes a series of them.

#include "readers/options.hpp"
#include "readers/text/vocabulary.hpp"

namespace backlash::readers {

/// A series with fewer is short: it gets its figures, but one that can show a course is preferred.
inline constexpr std::size_t enough_points = 8;

struct Place {
    double epoch = missing;
    double step = missing;
    double seconds = missing;  // of its arrival
    double stamp = missing;    // the seconds of its date stamp
};

struct DraftColumn {
    std::string name;
    Meaning meaning;
    std::vector<double> values;  // for each place, though it may end early
    double resolution = 0;       // of the finest digit
    /// For each last digit from the finest on, the largest value that has it: 59.9s, but then 1m 0s.
    std::vector<Figure> largest_by_resolution;
    std::optional<double> weight_in_all_runs;  // for its being a clock

    /// Zeros at the end may be dropped, so a value has the finest digit of any that is as large.
    double resolution_at(double value) const;
};

/// What it means that the step goes back to its start, where no epoch is printed.
enum class Laps { unknown, epochs, runs };

struct SeriesDraft {
    std::string layout;
    std::vector<Place> places;
    std::vector<DraftColumn> columns;
    std::string part;                  // such as "rank 3", where the file holds several series
    std::vector<std::string> remarks;  // for the user, on how it was read
    double stamp_resolution = 0;       // in seconds
    Laps laps = Laps::unknown;
    bool is_evaluation = false;

    /// Its columns take the name too.
    void name_part(const std::string& name);
};

struct ReadSeries {
    LoggedSeries series;
    std::string reading;  // how it was understood
    std::string layout;
    std::string part;
    std::size_t points = 0;
    std::vector<ReadSeries> later_runs;
};

/// Nothing if it has no timing, nor memory by step or epoch.
std::optional<ReadSeries> finish_series(SeriesDraft draft, const ReadOptions& options);

/// The same for several, of which those with one layout are runs or ranks of one program, and are read alike.
std::vector<ReadSeries> finish_series(std::vector<SeriesDraft> drafts, const ReadOptions& options);

}  // namespace backlash::readers
