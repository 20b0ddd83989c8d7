#pragma once

#include <vector>

#include "cases/case.hpp"
#include "records/results/findings.hpp"

namespace backlash::analyzers {

/// Below this, the time is the fixed cost of a call and of waking the threads, and no rate applies.
inline constexpr double least_lost_ms = 0.02;

/// A pass held against one baseline, measured here or read from a log.
struct Contrast {
    Gap gap;
    double threshold = 0;
    double ratio_of_minima = 0;
    std::optional<Observation> caveat;  // why no ratio would be a gap here
};

struct Assessment {
    std::vector<Gap> gaps;  // one to a pass at most
    std::vector<Doubt> doubts;
};

/// The one rule. Of a pass's contrasts, the most telling first, it takes the first that is a gap, or else a
/// doubt.
void assess_pass(const std::string& id, const std::vector<Contrast>& contrasts, Assessment& assessment);

/// `steady` is a measurement without its warm-up.
Assessment assess(const Case& layer, const Measurement& steady, const Limits& limits, double threshold);

/// A pass's work over that of the forward pass: in arithmetic or in bytes, whichever is more.
double relative_work(const Case& layer, const std::string& pass);

/// Whether threads waited for a CPU so much that a kernel's time says more about its barriers than its code.
bool is_disturbed(std::optional<double> waiting);

/// What the slow pass runs, beside what its baseline does.
seen::Implementation implementation_in(const Case& layer, const Measurement& measurement, const Gap& gap);

}  // namespace backlash::analyzers
