#pragma once

// Sides that did not take turns, and so differ by their luck too.

#include "analyzers/changes/changes.hpp"

namespace backlash::analyzers {

/// The factor by which a pass can differ between two logs for no reason but the machine. A log's samples
/// share their machine and minute, so it is taken from how far all the passes moved. Nothing if the logs have
/// only series, which show their own luck.
std::optional<double> luck_between_logs(const Pairs& pairs);

/// The factor by which one pass may stray, to judge by how unevenly all of them moved.
double scatter_of(const Pairs& pairs);

/// Whether the samples are the steps of one run, in their order.
bool is_of_steps(const std::string& pass, const ComparePlan& plan);

/// Single samples have one only if they are far apart.
Estimate unpaired_change(const std::string& pass, const Pair& pair, const ComparePlan& plan,
                         const Allowance& luck);

}  // namespace backlash::analyzers
