#pragma once

#include "records/results/findings.hpp"

namespace backlash::analyzers {

/// One process, or one spell of a shared machine, can be this much slower than another by luck. A smaller
/// slowdown needs a signal, or an experiment within one process.
inline constexpr double beyond_luck = 1.2;

inline bool is_blamed(const Cause& cause) {
    return cause.status == Status::confirmed || cause.status == Status::suspected;
}

/// What to change in the user's own code or setting.
std::string fix_for(Suspect suspect);

/// Puts the likeliest causes first, and gives each one that is blamed its fix.
void rank_with_fixes(std::vector<Cause>& causes);

}  // namespace backlash::analyzers
