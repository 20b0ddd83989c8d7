#pragma once

#include "readers/progress/course.hpp"

namespace backlash::readers {

struct ReadColumns {
    std::vector<LoggedColumn> columns;
    std::vector<std::string> phrases;  // how each was understood
};

/// Decides what each column of one run is, by the others too, and turns rates and clocks into times.
ReadColumns read_columns(SeriesDraft run, const Course& course, const ReadOptions& options);

/// Of the values that are not NaN.
double known_quantile(std::vector<double> values, double share);

}  // namespace backlash::readers
