#pragma once

// Every layout of log and table gives its numbers in this form, and one function makes a series of them.

#include "readers/options.hpp"
#include "readers/text/vocabulary.hpp"

namespace backlash::readers {

struct Place {
    double epoch = missing;
    double step = missing;
    double seconds = missing;  // of its arrival
};

struct DraftColumn {
    std::string name;
    Meaning meaning;
    std::vector<double> values;  // for each place, though it may end early
    double resolution = 0;
    bool spans_steps = false;  // a duration of all the steps since the row before
};

struct SeriesDraft {
    std::string layout;
    std::vector<Place> places;
    std::vector<DraftColumn> columns;
};

struct ReadSeries {
    LoggedSeries series;
    std::string reading;  // how it was understood
};

/// Nothing if it has no timing.
std::optional<ReadSeries> finish_series(SeriesDraft draft, const ReadOptions& options);

}  // namespace backlash::readers
