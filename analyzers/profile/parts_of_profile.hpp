#pragma once

#include "analyzers/profile/sampled_stacks.hpp"
#include "records/results/report.hpp"

namespace backlash::analyzers {

/// The functions, the user's lines, the shares that are named and idle, and the folded stacks.
void add_code(const SampledStacks& sampled, ProfileReport& profile);

/// Lines that cost much and train nothing, and the wait for data.
std::vector<Finding> find_hotspots(const SampledStacks& sampled, const ProfileReport& profile);

/// The layers with their gaps, and the arithmetic that they add up to.
void add_layers(const Record& record, const SampledStacks& sampled, ProfileReport& profile, Report& report);

/// Each with its share of `whole_ms`, the largest first, and with the phase that it spends most in.
std::vector<Place> own_lines_in(const std::vector<const SampledStacks::Stack*>& stacks, double whole_ms);

double total_ms_of(const std::vector<const SampledStacks::Stack*>& stacks);

template <class Test>
std::vector<const SampledStacks::Stack*> stacks_where(const SampledStacks& sampled, const Test& holds) {
    std::vector<const SampledStacks::Stack*> chosen;
    for (const SampledStacks::Stack& stack : sampled.stacks) {
        if (holds(stack)) chosen.push_back(&stack);
    }
    return chosen;
}

}  // namespace backlash::analyzers
