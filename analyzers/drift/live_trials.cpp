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

bool is_decided(const std::optional<Ratio>& gain, double threshold) {
    constexpr double most_of_it = 0.7;
    return gain && (gain->high < 1 + threshold ||
                    (matters(*gain, threshold) && 1 - 1 / *gain->low >= most_of_it * (1 - 1 / gain->ratio)));
}

std::optional<JudgedTrial> last_trial(const std::vector<JudgedTrial>& trials, Intervention what,
                                      double threshold) {
    const auto worth_of = [&](const JudgedTrial& one) {
        const bool has_told = one.gain && (matters(*one.gain, threshold) || is_decided(one.gain, threshold));
        const double narrowness = one.gain && !has_told ? *one.gain->low / *one.gain->high : 0;
        return std::tuple(one.has_cured, has_told, narrowness, one.live->trial.dropped.has_value());
    };
    std::optional<JudgedTrial> last;
    for (const JudgedTrial& one : trials) {
        if (one.live->trial.what == what && (!last || worth_of(one) >= worth_of(*last))) last = one;
    }
    return last;
}

std::optional<LiveTrials::Proof> LiveTrials::proof_by(Intervention what) const {
    std::vector<JudgedTrial> before;
    std::vector<JudgedTrial> during;
    for (const JudgedTrial& one : all) {
        const double slowdown = slowdown_around(slowdowns, *one.live);
        if (slowdown >= 1 + threshold) during.push_back(one);
        if (slowdown < 1 + threshold / 2 && during.empty()) before.push_back(one);
    }
    const std::optional<JudgedTrial> trial = last_trial(during, what, threshold);
    if (!trial || (!trial->gain && !trial->live->trial.dropped)) return std::nullopt;
    const std::optional<Ratio> control = last_trial(before, what, threshold).value_or(JudgedTrial{}).gain;
    Proof proof{*trial, control || trial->has_cured, slowdown_around(slowdowns, *trial->live)};
    if (trial->gain && control && control->ratio > 1) {
        proof.trial.gain = stats::scaled(*trial->gain, 1 / control->ratio);
    }
    return proof;
}

}  // namespace backlash::analyzers
