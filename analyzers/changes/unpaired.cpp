#include "analyzers/changes/unpaired.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analyzers/blame.hpp"
#include "analyzers/changes/differences.hpp"
#include "stats/noise.hpp"
#include "stats/trend.hpp"

namespace backlash::analyzers {
namespace {

/// On a shared machine, the same code was seen to move by 1.6x from one log to the next.
constexpr double most_luck = 1.75;

constexpr double beyond_any_noise = 2;

Ratio widened_difference(const Series& log_before, const Series& log_after, double alpha, double luck) {
    const stats::Interval interval = stats::difference_of_means(log_after, log_before, alpha).value();
    return stats::ratio_from_log((interval.low + interval.high) / 2,
                                 (interval.high - interval.low) / 2 + std::log(luck));
}

/// What one execution can lose by itself, which no average of many does.
double slack_ms(const std::string& pass, const Pair& pair) {
    constexpr double waking_threads = 1;
    constexpr double generating_code = 50;
    if (!pair.base.first_ms.contains(pass) && !pair.new_.first_ms.contains(pass)) return 0;
    const bool has_cause = is_other_implementation(pair.base.side.plan.value_or(pass, {}).impl,
                                                   pair.new_.side.plan.value_or(pass, {}).impl);
    return has_cause ? waking_threads : generating_code;
}

/// Nothing says how far a single sample can stray, so it is allowed more than any was seen to.
Ratio of_single_samples(double before, double after, double slack) {
    const auto [less, more] = std::minmax(before, after);
    const double ratio = after / before;
    if (more - slack <= beyond_any_noise * less) return {ratio};
    return {ratio, ratio / most_luck, ratio * most_luck};
}

Series after_warmup(const Series& ms) {
    constexpr double least_warmup = 0.05;
    Series positions(ms.size());
    std::iota(positions.begin(), positions.end(), 0);
    return stats::slice(ms, std::min(stats::find_trend(positions, ms, least_warmup).settled, ms.size() / 2),
                        ms.size());
}

/// A run as a few long stretches, whose levels are far less correlated than its steps.
struct Stretches {
    Series levels;      // logarithms
    double wander = 0;  // their deviation, beyond what the jitter explains
    double jitter = 0;  // from one step to the next
    std::size_t steps = 0;
};

Stretches stretches_of(const Series& ms) {
    constexpr std::size_t most = 8;
    const Series logs = stats::logarithms(ms);
    const std::size_t count = std::min(most, logs.size());
    Stretches run{.jitter = stats::local_noise(logs), .steps = logs.size()};
    for (std::size_t i = 0; i < count; ++i) {
        run.levels.push_back(stats::interquartile_mean(
            stats::slice(logs, i * logs.size() / count, (i + 1) * logs.size() / count)));
    }
    const double variance =
        stats::sum_of_squares(stats::centred(run.levels)) / static_cast<double>(count - 1);
    const double of_jitter =
        run.jitter * run.jitter * static_cast<double>(count) / static_cast<double>(logs.size());
    run.wander = std::sqrt(std::max(variance - of_jitter, 0.0));
    return run;
}

/// A whole run is one draw of a machine that wanders, however long it is, and shows only a part of that.
double luck_between_runs(const Stretches& base, const Stretches& changed) {
    constexpr double on_a_quiet_machine = 1.03;  // by where its memory and threads happen to lie
    constexpr double wanders_to_clear = 4;
    constexpr std::size_t fewest_to_show_wander = 16;
    const double least =
        std::min(base.steps, changed.steps) < fewest_to_show_wander ? beyond_luck : on_a_quiet_machine;
    return std::min(least * std::exp(wanders_to_clear * std::hypot(base.wander, changed.wander)), most_luck);
}

}  // namespace

std::optional<double> luck_between_logs(const Pairs& pairs) {
    constexpr double medians_to_clear = 6;  // four standard deviations
    Series moves;
    for (const Pair* pair : pairs) {
        for (const std::string& pass : shared_passes(*pair)) {
            if (pass == timed::step) continue;
            moves.push_back(std::abs(std::log(stats::median(pair->new_.side.turns.at(pass).ms) /
                                              stats::median(pair->base.side.turns.at(pass).ms))));
        }
    }
    if (moves.empty()) return std::nullopt;
    if (moves.size() < stats::fewest_for_interval) return most_luck;
    return std::clamp(std::exp(medians_to_clear * stats::median(moves)), beyond_luck, most_luck);
}

bool is_of_steps(const std::string& pass, const ComparePlan& plan) {
    return plan.of_logs && pass == timed::step;
}

Estimate unpaired_change(const std::string& pass, const Pair& pair, const ComparePlan& plan, double luck) {
    Series before = pair.base.side.turns.at(pass).ms;
    Series after = pair.new_.side.turns.at(pass).ms;
    const double alpha = alpha_for_a_pass(plan);
    if (is_of_steps(pass, plan)) {
        before = after_warmup(before);
        after = after_warmup(after);
    }
    Estimate change{{}, stats::median(before), stats::median(after), std::min(before.size(), after.size())};
    if (change.samples < 2) {
        change.ratio = of_single_samples(change.base_ms, change.new_ms, slack_ms(pass, pair));
    } else if (is_of_steps(pass, plan)) {
        const Stretches base = stretches_of(before);
        const Stretches changed = stretches_of(after);
        change.ratio =
            widened_difference(base.levels, changed.levels, alpha, luck_between_runs(base, changed));
        change.base_ms = std::exp(stats::mean(base.levels));
        change.new_ms = std::exp(stats::mean(changed.levels));
    } else {
        change.ratio = widened_difference(stats::logarithms(before), stats::logarithms(after), alpha, luck);
    }
    return change;
}

}  // namespace backlash::analyzers
