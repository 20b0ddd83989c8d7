#pragma once

#include "analyzers/changes/bisect/gauge.hpp"

namespace backlash::analyzers {

/// A length of soak that shows a lead, and the share of its whole size that shows by then.
struct SoakSpan {
    double ms = 0;
    double share = 1;
};

/// Something that differs between the ends.
struct Lead {
    std::size_t index = 0;  // of the case
    Effect whole;
    std::size_t pairs = 1;
    std::vector<SoakSpan> spans;  // the shortest first, and the ends' own last; none for time
};

/// The largest regression in each of time, memory and drift. Without any, one improvement.
std::vector<Lead> find_leads(Gauge& gauge);

}  // namespace backlash::analyzers
