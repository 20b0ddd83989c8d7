#pragma once

// What it takes to blame a cause.

#include <algorithm>

#include "records/results/findings.hpp"

namespace backlash::analyzers {

/// Shares of the lost time: a cause whose experiment takes back the first is confirmed, and one that takes
/// back less than the second can be ruled out.
inline constexpr double decisive_share = 0.5;
inline constexpr double negligible_share = 0.25;

/// One process, or one spell of a shared machine, can be this much slower than another by luck. A smaller
/// slowdown needs a signal, or an experiment within one process.
inline constexpr double beyond_luck = 1.2;

/// No run of a benchmark strays so far by chance, so even a single sample gets a verdict beyond it.
inline constexpr double beyond_any_noise = 2;

/// The table that it stands in gives the cause its name.
inline Cause judged(Status status, Evidence evidence) {
    return {.status = status, .evidence = std::move(evidence)};
}

inline void put_likeliest_first(std::vector<Cause>& causes) {
    std::ranges::stable_sort(causes, {}, &Cause::status);
}

/// Something about the setting, which is its own evidence.
inline Finding note_on(const char* cause, Observation what) {
    return {.summary = {std::move(what)}, .causes = {{cause, Status::suspected}}};
}

}  // namespace backlash::analyzers
