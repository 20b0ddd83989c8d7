#pragma once

// What two commands are compared in, beside their times.

#include "analyzers/changes/changes.hpp"

namespace backlash::analyzers {

/// One pass of a module that both sides' models have, with its time in each pair.
struct SharedLayer {
    Part base;
    Part new_;
    Series base_ms;
    Series new_ms;
};

std::vector<SharedLayer> shared_layers(const Pairs& pairs);

/// The time up to the end of the first step. It gates nothing.
std::optional<PassChange> startup_change(const PassChange& step, const Pairs& pairs, const ComparePlan& plan);

/// The median of each side's peaks, with `change` if growth was judged too.
std::optional<MemoryChange> with_peaks(std::optional<MemoryChange> change, const PassChange& step,
                                       const Pairs& pairs);

bool have_losses(const Pair& pair);
/// Nothing unless they differ by more than rounding explains.
std::optional<Finding> other_losses(const Pairs& pairs);

}  // namespace backlash::analyzers
