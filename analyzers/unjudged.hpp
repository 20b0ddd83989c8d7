#pragma once

#include "records/results/report.hpp"

namespace backlash::analyzers {

/// All that keeps a finished report from vouching for its subject. The status, the headline and the errors in
/// JUnit follow from this.
std::vector<Unjudged> unjudged_in(const Report& report);

/// For a command that is no gate, where "could not tell" is an answer.
void accept_doubts(std::vector<Unjudged>& unjudged);

}  // namespace backlash::analyzers
