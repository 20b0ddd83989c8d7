#pragma once

#include "records/results/drift.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {

/// How an amount of memory went over a run.
struct MemoryCourse {
    Growth growth = Growth::flat;
    double grown_bytes = 0;
    double bytes_per_second = 0;  // at the end, while it is growing
};

/// Tells a leak, which keeps its pace to the end, from a cache that fills. It goes by the floor of the
/// series, so buffers that come and go do not count.
MemoryCourse find_growth(const Series& seconds, const Series& bytes);

bool is_growing(const std::optional<MemoryCourse>& course);

/// For resident memory that is growing. It has no causes yet.
Finding growth_finding(const MemoryCourse& course);
void add_exhaustion(Finding& finding, double bytes_left);

}  // namespace backlash::analyzers
