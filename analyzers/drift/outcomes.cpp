#include "analyzers/drift/outcomes.hpp"

#include <algorithm>

#include "stats/intervals.hpp"
#include "stats/stalls.hpp"

namespace backlash::analyzers {

double full_batch_ms(const StepTimes& pace, const SoakPlan& soak, std::optional<Phase> phase) {
    double ms = phase ? 0 : pace.step_ms;
    for (std::size_t i = 0; i < soak.plan.parts.size(); ++i) {
        if (soak.plan.parts[i].phase == phase) ms += pace.part_ms[i];
    }
    return ms * static_cast<double>(soak.job.batch) / pace.batch;
}

std::optional<Ratio> speedup_in(const SoakTrial& trial, const SoakPlan& soak, std::optional<Phase> phase) {
    constexpr double confidence = 0.999;  // a soak runs several trials, and a false one is a false alarm
    Series ratios;
    for (std::size_t round = 0; round < trial.changed.size() && !trial.dropped; ++round) {
        const double changed_ms = full_batch_ms(trial.changed[round].pace, soak, phase);
        if (changed_ms > 0) ratios.push_back(full_batch_ms(trial.base[round].pace, soak, phase) / changed_ms);
    }
    const auto interval = stats::median_interval(ratios, confidence);
    if (!interval) return std::nullopt;
    // The median does not see stalls. Where only the base has them, the change may gain all that they cost.
    constexpr std::ptrdiff_t lead_in_stalls = 3;
    const double usual = stats::median(ratios);
    const auto of_base =
        std::ranges::count_if(ratios, [&](double ratio) { return ratio >= usual * stats::least_stall; });
    const auto of_change =
        std::ranges::count_if(ratios, [&](double ratio) { return ratio <= usual / stats::least_stall; });
    const bool has_stalls = of_base >= lead_in_stalls * std::max<std::ptrdiff_t>(of_change, 1);
    return Ratio{usual, interval->low,
                 has_stalls ? std::max(interval->high, stats::mean(ratios)) : interval->high};
}

double share_of(double slowdown, double speedup) {
    return std::clamp((1 - 1 / speedup) / (1 - 1 / slowdown), 0.0, 1.0);
}

const SoakTrial* Outcomes::trial(Intervention what) const {
    const auto found = std::ranges::find(trials, what, &SoakTrial::what);
    return found != trials.end() ? *found : nullptr;
}

std::optional<Ratio> Outcomes::speedup(Intervention what) const {
    const SoakTrial* found = trial(what);
    const auto own = found != nullptr ? speedup_in(*found, soak) : std::nullopt;
    if (!own || control == nullptr || *own->low <= 1) return own;
    const auto theirs = control->speedup(what);
    return theirs ? std::optional(stats::quotient_of(*own, *theirs)) : std::nullopt;
}

std::vector<ExperimentReport> Outcomes::reports() const {
    std::vector<ExperimentReport> all;
    all.reserve(trials.size());
    for (const SoakTrial* one : trials) {
        all.push_back({one->what, speedup_in(*one, soak), one->changed.size(), one->dropped});
    }
    return all;
}

bool matters(const Ratio& ratio, double threshold) {
    return ratio.ratio >= 1 + threshold && ratio.low >= 1 + threshold / 2;
}

}  // namespace backlash::analyzers
