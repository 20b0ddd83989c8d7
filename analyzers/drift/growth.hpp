#pragma once

#include "records/results/seen/drift.hpp"

namespace backlash::analyzers {

/// An allocator's own bookkeeping moves by less, in a job of which nothing else is known.
inline constexpr double least_growth_bytes = 2 << 20;

/// How an amount of memory went over a run.
struct MemoryCourse {
    Growth growth = Growth::flat;
    double grown_bytes = 0;
    double bytes_per_second = 0;  // at the end, while it is growing
    /// The same whatever its growth, with the half-width of its 95% interval. Nothing for too few points.
    std::optional<double> pace;
    double margin = 0;
};

/// Tells a leak, which keeps its pace to the end, from a cache that fills. It goes by the floor of the
/// series, so buffers that come and go do not count.
MemoryCourse find_growth(const Series& seconds, const Series& bytes, double least_bytes = least_growth_bytes);

bool is_growing(const std::optional<MemoryCourse>& course);

inline seen::Grown growth_in(std::string amount, const MemoryCourse& course, std::string axis = "") {
    return {std::move(amount), course.grown_bytes, course.bytes_per_second, std::move(axis)};
}

}  // namespace backlash::analyzers
