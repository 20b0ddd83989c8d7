#pragma once

#include "analyzers/gaps/causes/causes.hpp"

namespace backlash::analyzers {

/// A gap as it is reported: with its causes, its remedy or why it has none, and the lines that reproduce it.
Finding gap_finding(const GapInquiry& inquiry, const RunPlan& plan);

}  // namespace backlash::analyzers
