#pragma once

#include "experiments/sides/testbed.hpp"

namespace backlash::experiments {

struct SamplingRule {
    double gap = 3;             // a ratio near it gets more rounds
    double budget_ms = 30'000;  // no round starts that would end after it, beyond the first two
};

/// Times the passes of a case, and of its elementwise baseline, in alternation until they are steady and the
/// ratios are clear. Then it reads the probes.
Measurement measure_case(const Testbed& testbed, const Case& layer, const Limits& limits,
                         const SamplingRule& rule);

}  // namespace backlash::experiments
