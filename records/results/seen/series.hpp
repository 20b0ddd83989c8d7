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
    bool is_by_stalls = false;  // its usual step is as fast as before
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

struct MoreSeries {
    std::size_t count;
};

/// By how much it ends slower, and from where, though that is not sure.
struct EndsSlower {
    std::string series;
    double ratio;
    std::string axis;
    double onset;
};

struct FewPoints {
    std::string series;
    Series times;
    bool are_in_ms;
    bool are_relative;  // the times of a rate
};

/// A series that can neither show a slowdown nor rule one out.
struct NoBound {
    std::string series;
    bool is_warming;
};

struct OnlyEvaluation {};

/// A step that takes longer since it does more.
struct MoreWork {
    std::string witness;          // the column that shows it
    std::optional<double> ratio;  // of the work; none where the witness is a throughput that stayed
};

struct ClockOrDuration {
    std::string column;
    double growth;
};

using SeriesKinds = Kinds<seen::Slowdown, seen::AlsoSlower, seen::OtherSize, seen::MoreSeries, EndsSlower,
                          FewPoints, NoBound, OnlyEvaluation, MoreWork, seen::ClockOrDuration>;

}  // namespace seen
}  // namespace backlash::inline records
