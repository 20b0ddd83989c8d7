#include "analyzers/drift/live_trials.hpp"

#include <algorithm>
#include <cmath>

#include "stats/confidence_sequence.hpp"

namespace backlash::analyzers {
namespace {

/// The mean of the points before and after it, since the job may have gone on slowing.
double slowdown_around(const Track& slowdowns, const LiveTrial& trial) {
    constexpr std::ptrdiff_t points = 3;
    const std::ptrdiff_t place =
        std::ranges::lower_bound(slowdowns.x, trial.from_seconds) - slowdowns.x.begin();
    const Series near =
        stats::slice(slowdowns.y, static_cast<std::size_t>(std::max(place - points, std::ptrdiff_t{0})),
                     static_cast<std::size_t>(std::min(place + points, std::ssize(slowdowns.y))));
    return near.empty() ? 1 : stats::mean(near);
}

}  // namespace

std::optional<Ratio> speedup_in(const LiveTrial& live) {
    constexpr double alpha = 0.002;  // a watch runs several trials
    Series gains;
    for (std::size_t round = 0; round < live.trial.changed.size() && !live.trial.dropped; ++round) {
        gains.push_back(
            std::log(live.trial.base[round].pace.step_ms / live.trial.changed[round].pace.step_ms));
    }
    const auto interval = stats::confidence_sequence(gains, alpha);
    if (!interval) return std::nullopt;
    return Ratio{std::exp(std::clamp(stats::interquartile_mean(gains), interval->low, interval->high)),
                 std::exp(interval->low), std::exp(interval->high)};
}

bool is_decided(const LiveTrial& live, double threshold) {
    constexpr double most_of_it = 0.7;
    const std::optional<Ratio> gain = speedup_in(live);
    return gain && (gain->high < 1 + threshold ||
                    (matters(*gain, threshold) && 1 - 1 / *gain->low >= most_of_it * (1 - 1 / gain->ratio)));
}

const LiveTrial* last_trial(const std::vector<const LiveTrial*>& trials, Intervention what,
                            double threshold) {
    const auto worth_of = [&](const LiveTrial& one) {
        const std::optional<Ratio> gain = speedup_in(one);
        return std::tuple(gain && (matters(*gain, threshold) || is_decided(one, threshold)), gain.has_value(),
                          one.trial.dropped.has_value());
    };
    const LiveTrial* last = nullptr;
    for (const LiveTrial* one : trials) {
        if (one->trial.what == what && (last == nullptr || worth_of(*one) >= worth_of(*last))) last = one;
    }
    return last;
}

std::optional<LiveTrials::Proof> LiveTrials::proof_by(Intervention what) const {
    std::vector<const LiveTrial*> before;
    std::vector<const LiveTrial*> during;
    for (const LiveTrial* one : all) {
        const double slowdown = slowdown_around(slowdowns, *one);
        if (slowdown >= 1 + threshold) during.push_back(one);
        if (slowdown < 1 + threshold / 2 && during.empty()) before.push_back(one);
    }
    const LiveTrial* trial = last_trial(during, what, threshold);
    if (trial == nullptr || (!speedup_in(*trial) && !trial->trial.dropped)) return std::nullopt;
    const LiveTrial* earlier = last_trial(before, what, threshold);
    const std::optional<Ratio> control = earlier != nullptr ? speedup_in(*earlier) : std::nullopt;
    Proof proof{trial, speedup_in(*trial), control.has_value(), slowdown_around(slowdowns, *trial)};
    if (proof.gain && control && control->ratio > 1)
        proof.gain = stats::scaled(*proof.gain, 1 / control->ratio);
    return proof;
}

}  // namespace backlash::analyzers
