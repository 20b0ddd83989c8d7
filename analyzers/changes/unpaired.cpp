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

/// Of every pass but the steps of a run.
Series log_moves(const Pairs& pairs) {
    Series moves;
    for (const Pair* pair : pairs) {
        for (const std::string& pass : shared_passes(*pair)) {
            if (pass == timed::step) continue;
            moves.push_back(std::log(stats::median(pair->new_.side.turns.at(pass).ms) /
                                     stats::median(pair->base.side.turns.at(pass).ms)));
        }
    }
    return moves;
}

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
Ratio of_single_samples(double before, double after, double slack, double scatter) {
    const auto [less, more] = std::minmax(before, after);
    const double ratio = after / before;
    if (more - slack <= std::max(beyond_any_noise, scatter) * less) return {ratio};
    return {ratio, ratio / most_luck, ratio * most_luck};
}

Series after_warmup(const Series& ms) {
    constexpr double least_warmup = 0.05;
    Series positions(ms.size());
    std::iota(positions.begin(), positions.end(), 0);
    return stats::slice(ms, std::min(stats::find_trend(positions, ms, least_warmup).settled, ms.size() / 2),
                        ms.size());
}

/// The levels of so many equal stretches, which are far less correlated than single steps.
Series levels_of(const Series& logs, std::size_t count) {
    Series levels;
    for (std::size_t i = 0; i < count; ++i) {
        levels.push_back(stats::interquartile_mean(
            stats::slice(logs, i * logs.size() / count, (i + 1) * logs.size() / count)));
    }
    return levels;
}

/// In logarithms. The last two are beyond what the jitter from step to step explains.
struct Stretches {
    Series levels;
    double wander = 0;  // their deviation
    double spell = 0;   // from the fastest short stretch to the slowest
};

Stretches stretches_of(const Series& ms) {
    constexpr std::size_t long_ones = 8;
    constexpr std::size_t short_ones = 32;
    constexpr std::size_t fewest_steps = 4;  // that an outlier does not move
    constexpr double deviations_in_a_range = 5;
    const Series logs = stats::logarithms(ms);
    const auto jitter_of = [&, jitter = stats::local_noise(logs)](const Series& levels) {
        return jitter * std::sqrt(static_cast<double>(levels.size()) / static_cast<double>(logs.size()));
    };
    Stretches run{levels_of(logs, std::min(long_ones, logs.size()))};
    const double variance =
        stats::sum_of_squares(stats::centred(run.levels)) / static_cast<double>(run.levels.size() - 1);
    run.wander = std::sqrt(std::max(variance - std::pow(jitter_of(run.levels), 2), 0.0));
    const Series levels = levels_of(logs, std::clamp<std::size_t>(logs.size() / fewest_steps, 1, short_ones));
    run.spell =
        std::ranges::max(levels) - std::ranges::min(levels) - deviations_in_a_range * jitter_of(levels);
    return run;
}

/// A whole run is one draw of a machine that wanders, however long it is, and shows only a part of that. A
/// spell that one run met for a while, the other may have met throughout.
double luck_between_runs(const Stretches& base, const Stretches& changed, std::size_t steps, double seconds) {
    constexpr double on_a_quiet_machine = 1.03;  // by where its memory and threads happen to lie
    constexpr double wanders_to_clear = 4;
    constexpr std::size_t fewest_to_show_wander = 16;
    constexpr double seconds_of_a_spell = 2;
    if (seconds > 0 && seconds < seconds_of_a_spell) return most_luck;
    const double shown =
        std::max({wanders_to_clear * std::hypot(base.wander, changed.wander), base.spell, changed.spell});
    return std::min((steps < fewest_to_show_wander ? beyond_luck : on_a_quiet_machine) * std::exp(shown),
                    most_luck);
}

/// For each of some stretches, the logarithm of its mean over its typical sample.
Series stall_levels(const Series& ms) {
    constexpr std::size_t stretches = 8;
    constexpr std::size_t fewest_in_a_stretch = 4;
    if (ms.size() < stretches * fewest_in_a_stretch) return {};
    Series levels = levels_of(stats::logarithms(ms), stretches);
    for (std::size_t i = 0; i < stretches; ++i) {
        const Series stretch = stats::slice(ms, i * ms.size() / stretches, (i + 1) * ms.size() / stretches);
        levels[i] = std::log(stats::mean(stretch)) - levels[i];
    }
    return levels;
}

/// Stalls count if they recur throughout one side. A neighbour may have met that side alone, so they get luck
/// of their own.
void add_recurring_stalls(const Series& before, const Series& after, double alpha, Estimate& change) {
    const auto lost = stats::difference_of_means(stall_levels(after), stall_levels(before), alpha);
    if (!lost || (lost->low <= 0 && lost->high >= 0)) return;
    const Ratio stalls = stats::ratio_from_log((lost->low + lost->high) / 2, (lost->high - lost->low) / 2);
    constexpr double least_worth_telling = 1.05;
    if (std::abs(std::log(stalls.ratio)) < std::log(least_worth_telling)) return;
    const Ratio cautious{stalls.ratio, std::min(*stalls.low, std::max(*stalls.low / beyond_luck, 1.0)),
                         std::max(*stalls.high, std::min(*stalls.high * beyond_luck, 1.0))};
    change.stalls = {stalls.ratio, *cautious.low > 1 || *cautious.high < 1};
    change.base_ms = stats::mean(before);
    change.new_ms = stats::mean(after);
    const double ratio = change.new_ms / change.base_ms;
    const Ratio spread = stats::scaled(change.ratio, 1 / change.ratio.ratio);
    change.ratio = {ratio, ratio * *spread.low * *cautious.low / stalls.ratio,
                    ratio * *spread.high * *cautious.high / stalls.ratio};
}

}  // namespace

double scatter_of(const Pairs& pairs) {
    constexpr double deviations_to_clear = 4;
    constexpr double most = 5;  // for a job that lost its CPU to several others
    const Series moves = log_moves(pairs);
    if (moves.size() < stats::fewest_for_interval) return 1;
    return std::min(std::exp(deviations_to_clear * stats::robust_deviation(moves)), most);
}

std::optional<double> luck_between_logs(const Pairs& pairs) {
    constexpr double medians_to_clear = 6;  // four standard deviations
    Series moves = log_moves(pairs);
    for (double& move : moves) move = std::abs(move);
    if (moves.empty()) return std::nullopt;
    if (moves.size() < stats::fewest_for_interval) return most_luck;
    return std::clamp(std::exp(medians_to_clear * stats::median(moves)), beyond_luck, most_luck);
}

bool is_of_steps(const std::string& pass, const ComparePlan& plan) {
    return plan.of_logs && pass == timed::step;
}

Estimate unpaired_change(const std::string& pass, const Pair& pair, const ComparePlan& plan,
                         const Allowance& luck) {
    Series before = pair.base.side.turns.at(pass).ms;
    Series after = pair.new_.side.turns.at(pass).ms;
    const double alpha = alpha_for_a_pass(plan);
    if (is_of_steps(pass, plan)) {
        before = after_warmup(before);
        after = after_warmup(after);
    }
    Estimate change{{}, stats::median(before), stats::median(after), std::min(before.size(), after.size())};
    if (change.samples < 2) {
        change.ratio =
            of_single_samples(change.base_ms, change.new_ms, slack_ms(pass, pair), luck.of_single_samples);
    } else if (is_of_steps(pass, plan)) {
        const Stretches base = stretches_of(before);
        const Stretches changed = stretches_of(after);
        change.ratio = widened_difference(base.levels, changed.levels, alpha,
                                          luck_between_runs(base, changed, change.samples, pair.seconds));
        change.base_ms = std::exp(stats::mean(base.levels));
        change.new_ms = std::exp(stats::mean(changed.levels));
    } else {
        change.ratio =
            widened_difference(stats::logarithms(before), stats::logarithms(after), alpha, luck.of_repeats);
    }
    add_recurring_stalls(before, after, alpha, change);
    return change;
}

}  // namespace backlash::analyzers
