#pragma once

// What can be seen in the shape of a series.

#include "records/results/drift.hpp"
#include "records/results/seen/kinds.hpp"

namespace backlash::inline records {
namespace seen {

/// When a series left its level, along its own axis.
struct Onset {
    SeriesShape shape;
    std::string axis;
    double first;
    double last;
    std::optional<double> seconds;
    std::size_t stages;
};

struct Slowdown {
    std::string series;
    Ratio ratio;
    std::optional<Onset> onset;
    std::string against;  // another series, or empty
    std::optional<Phase> mostly_in;
};

struct AlsoSlower {
    std::string series;
    double ratio;
};

/// Where a slowdown's size comes from, if that is not the series in the table.
struct OtherSize {
    enum class From { experiment, best_guess, remainder } from;
    Intervention experiment;
    std::string series;
    std::optional<double> in_series;
};

struct EndsSlower {
    std::string series;
    double ratio;
};

struct ClockOrDuration {
    std::string column;
    double growth;
};

using SeriesKinds =
    Kinds<seen::Slowdown, seen::AlsoSlower, seen::OtherSize, seen::EndsSlower, seen::ClockOrDuration>;

}  // namespace seen
}  // namespace backlash::inline records
