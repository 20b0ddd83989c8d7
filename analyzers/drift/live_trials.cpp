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

const LiveTrial* last_trial(const std::vector<const LiveTrial*>& trials, Intervention what) {
    const LiveTrial* last = nullptr;
    for (const LiveTrial* one : trials) {
        if (one->trial.what == what && (last == nullptr || speedup_in(*one) || !speedup_in(*last)))
            last = one;
    }
    return last;
}

std::optional<LiveTrials::Proof> LiveTrials::proof_by(Intervention what) const {
    std::optional<Ratio> control;
    std::optional<Proof> proof;
    for (const LiveTrial* one : all) {
        const std::optional<Ratio> gain = speedup_in(*one);
        if (one->trial.what != what || (!gain && (proof || !one->trial.dropped))) continue;
        const double slowdown = slowdown_around(slowdowns, *one);
        if (slowdown >= 1 + threshold) {
            proof = {one, gain, control.has_value(), slowdown};
            if (gain && control && control->ratio > 1) proof->gain = stats::scaled(*gain, 1 / control->ratio);
        } else if (!proof && slowdown < 1 + threshold / 2) {
            control = gain;
        }
    }
    return proof;
}

}  // namespace backlash::analyzers
