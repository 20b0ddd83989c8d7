#pragma once

#include "analyzers/changes/soak/paired_soak_view.hpp"

namespace backlash::analyzers {

/// What one paired soak comes to.
struct JudgedSoak {
    PairedSoakReport report;
    PassChange drift;
    std::optional<MemoryChange> memory;
    std::vector<Finding> findings;
    std::vector<Doubt> doubts;
};

JudgedSoak judge_paired_soak(const PairedSoakView& soak, const ComparePlan& plan, std::size_t cpus);

}  // namespace backlash::analyzers
