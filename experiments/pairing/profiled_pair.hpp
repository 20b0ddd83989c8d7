#pragma once

#include "experiments/pairing/pair_source.hpp"

namespace backlash::experiments {

/// Samples two fresh workers or benchmarks as they take turns. The probe would disturb those that are timed.
PairedProfile profile_pair(const PairSource& source, const std::string& id, const std::string& pass);

/// Of a fresh worker by itself.
TeamProfile profile_pass(const Testbed& testbed, const std::string& id, const std::string& pass);

}  // namespace backlash::experiments
