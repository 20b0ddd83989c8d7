#include "analyzers/changes/jobs.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analyzers/changes/parts.hpp"

namespace backlash::analyzers {
namespace {

Part part_for(const LayerTime& time) {
    return {.name = time.name, .phase = phase_of(time.pass), .pass = time.pass, .impl = time.impl};
}

/// From the pairs in which both have it.
std::pair<Series, Series> on_both_sides(const Pairs& pairs, double (*read)(const JobRun&)) {
    std::pair<Series, Series> both;
    for (const Pair* pair : pairs) {
        if (!pair->base.job || !pair->new_.job || !(read(*pair->base.job) > 0 && read(*pair->new_.job) > 0)) {
            continue;
        }
        both.first.push_back(read(*pair->base.job));
        both.second.push_back(read(*pair->new_.job));
    }
    return both;
}

std::optional<std::size_t> first_difference(const Series& one, const Series& other) {
    constexpr double rounding = 1e-3;
    for (std::size_t i = 0; i < std::min(one.size(), other.size()); ++i) {
        if (std::isnan(one[i]) != std::isnan(other[i]) ||
            std::abs(one[i] - other[i]) > rounding * std::abs(one[i])) {
            return i;
        }
    }
    return std::nullopt;
}

}  // namespace

std::vector<SharedLayer> shared_layers(const Pairs& pairs) {
    Named<SharedLayer> layers;
    for (const Pair* pair : pairs) {
        if (!pair->base.job || !pair->new_.job) continue;
        std::map<std::string, const LayerTime*> theirs;
        for (const LayerTime& time : pair->new_.job->layers) theirs[time.pass + " " + time.name] = &time;
        for (const LayerTime& time : pair->base.job->layers) {
            const auto other = theirs.find(time.pass + " " + time.name);
            if (other == theirs.end()) continue;
            SharedLayer& layer = layers[other->first];
            layer.base = part_for(time);
            layer.new_ = part_for(*other->second);
            layer.base_ms.push_back(time.ms);
            layer.new_ms.push_back(other->second->ms);
        }
    }
    std::vector<SharedLayer> all;
    for (const auto& [key, layer] : layers) all.push_back(layer);
    return all;
}

std::optional<PassChange> startup_change(const PassChange& step, const Pairs& pairs,
                                         const ComparePlan& plan) {
    const auto [before, after] =
        on_both_sides(pairs, [](const JobRun& run) { return run.startup_ms.value_or(0); });
    if (before.empty()) return std::nullopt;
    return row_of_part(step, "startup", estimate_from(before, after, alpha_for_a_pass(plan)));
}

std::optional<MemoryChange> with_peaks(std::optional<MemoryChange> change, const PassChange& step,
                                       const Pairs& pairs) {
    const auto [before, after] = on_both_sides(pairs, [](const JobRun& run) { return run.peak_bytes; });
    if (before.empty()) return change;
    // A run that has ended keeps nothing.
    const MemoryVerdict verdict = step.pass == whole_run ? MemoryVerdict::same : MemoryVerdict::unresolved;
    if (!change) {
        change = {.case_ = step.case_, .pass = step.pass, .verdict = verdict, .amount = "peak_bytes"};
    }
    change->base.peak_bytes = stats::median(before);
    change->new_.peak_bytes = stats::median(after);
    return change;
}

bool have_losses(const Pair& pair) {
    return pair.base.job && pair.new_.job && !pair.base.job->losses.empty() && !pair.new_.job->losses.empty();
}

std::optional<Finding> other_losses(const Pairs& pairs) {
    const Pair& first = *pairs.front();
    if (!have_losses(first)) return std::nullopt;
    const Series& before = first.base.job->losses;
    const Series& after = first.new_.job->losses;
    const auto place = first_difference(before, after);
    if (!place) return std::nullopt;
    const bool by_chance = std::ranges::any_of(pairs, [&](const Pair* pair) {
        return have_losses(*pair) && first_difference(before, pair->base.job->losses);
    });
    return Finding{.summary = {seen::OtherLosses{*place + 1, before[*place], after[*place], by_chance}}};
}

}  // namespace backlash::analyzers
