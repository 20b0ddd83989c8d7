#include "analyzers/changes/changes.hpp"

#include <algorithm>
#include <cmath>

#include "analyzers/changes/differences.hpp"
#include "analyzers/changes/memory_change.hpp"
#include "analyzers/changes/parts.hpp"
#include "analyzers/changes/stalls.hpp"
#include "analyzers/changes/unpaired.hpp"
#include "analyzers/gaps/trials.hpp"
#include "base/text.hpp"
#include "stats/confidence_sequence.hpp"

namespace backlash::analyzers {
namespace {

/// Intervals shrink about as the root of the time. Nothing where the ratio is so near the threshold that the
/// answer would be absurd.
std::optional<double> time_to_settle(const Ratio& ratio, double threshold, double seconds,
                                     std::size_t pairs) {
    constexpr double pairs_for_a_first_interval = 10;
    constexpr double least_growth = 1.5;  // a smaller one would seldom settle anything
    constexpr double longest_worth_saying = 3600;
    if (!ratio.low) return seconds * std::max(2.0, pairs_for_a_first_interval / static_cast<double>(pairs));
    const double size = std::abs(std::log(ratio.ratio));
    const double limit = std::log1p(threshold);
    const double needed = size > limit ? size - limit / 2 : limit - size;
    const double factor = std::log(*ratio.high / *ratio.low) / 2 / needed;
    const double total = seconds * std::max(factor * factor, least_growth);
    return total < longest_worth_saying ? std::optional(total) : std::nullopt;
}

bool holds_for_a_job(const Pairs& pairs, bool JobRun::*fact) {
    const auto holds = [&](const SideRun& run) { return run.job && *run.job.*fact; };
    return std::ranges::any_of(pairs,
                               [&](const Pair* pair) { return holds(pair->base) || holds(pair->new_); });
}

}  // namespace

Ratio from_logarithms(double centre, const std::optional<stats::Interval>& interval) {
    if (!interval) return {std::exp(centre)};
    return {std::exp(centre), std::exp(interval->low), std::exp(interval->high)};
}

bool is_paired(const ComparePlan& plan) {
    return plan.base.kind != SideKind::saved;
}

std::vector<std::string> shared_passes(const Pair& pair) {
    std::vector<std::string> passes = pair.base.side.turns.names();
    std::erase_if(passes, [&](const std::string& pass) { return !pair.new_.side.turns.contains(pass); });
    return passes;
}

double alpha_for_a_pass(const ComparePlan& plan) {
    return alpha_for_a_table / static_cast<double>(std::max<std::size_t>(plan.passes, 1));
}

double threshold_of(const ComparePlan& plan, std::size_t index) {
    return plan.cases.at(index).threshold.value_or(plan.threshold);
}

Verdict verdict_for(const Ratio& ratio, double threshold) {
    if (!ratio.low) return Verdict::unresolved;
    if (*ratio.low >= 1 - threshold && *ratio.high <= 1 + threshold) return Verdict::same;
    if (ratio.ratio > 1 + threshold && *ratio.low > 1 + threshold / 2) return Verdict::slower;
    if (ratio.ratio < 1 - threshold && *ratio.high < 1 - threshold / 2) return Verdict::faster;
    return Verdict::unresolved;
}

void set_size(const Ratio& size, PassChange& change) {
    std::tie(change.ratio, change.low, change.high) = std::tie(size.ratio, size.low, size.high);
    change.verdict = verdict_for(size, change.threshold);
}

Series calm_log_ratios(const Series& before, const Series& after) {
    // Each side is held against its own good turns, so a real change is never taken for a disturbance.
    constexpr double good_quantile = 0.1;
    const double before_limit = held_up * stats::quantile(before, good_quantile);
    const double after_limit = held_up * stats::quantile(after, good_quantile);
    const Series all = stats::logarithms(stats::ratios_of(after, before));
    Series calm;
    for (std::size_t round = 0; round < all.size(); ++round) {
        if (before[round] <= before_limit && after[round] <= after_limit) calm.push_back(all[round]);
    }
    return calm.empty() ? all : calm;
}

double typical_log_ratio(const Series& before, const Series& after) {
    return stats::interquartile_mean(calm_log_ratios(before, after));
}

PassChange change_of(const std::string& pass, const Pairs& pairs, const ComparePlan& plan,
                     const Allowance& luck) {
    Series base_ms;
    Series new_ms;
    // One for each pair: a process has a speed of its own, so its turns are not independent.
    Series log_ratios;
    double seconds = 0;
    for (const Pair* pair : pairs) {
        const Turns* before = pair->base.side.turns.find(pass);
        const Turns* after = pair->new_.side.turns.find(pass);
        if (before == nullptr || after == nullptr) continue;
        base_ms.insert(base_ms.end(), before->ms.begin(), before->ms.end());
        new_ms.insert(new_ms.end(), after->ms.begin(), after->ms.end());
        if (is_paired(plan)) log_ratios.push_back(typical_log_ratio(before->ms, after->ms));
        seconds += pair->seconds;
    }

    // As in oneDNN's own CI. It is paid once, and scatters far more than an execution.
    constexpr double least_for_creation = 0.1;
    const double threshold = std::max(threshold_of(plan, pairs.front()->index),
                                      pass.starts_with(pass::creation) ? least_for_creation : 0);
    const bool has_parts = !pairs.front()->base.parts.empty();
    if (has_parts) log_ratios = log_ratios_by_parts(pairs, threshold).value_or(log_ratios);

    const auto [ratio, before_ms, after_ms, samples, stalls] =
        is_paired(plan)
            ? Estimate{from_logarithms(stats::median(log_ratios),
                                       stats::confidence_sequence(log_ratios, alpha_for_a_pass(plan))),
                       stats::median(base_ms), stats::median(new_ms), log_ratios.size()}
            : unpaired_change(pass, *pairs.front(), plan, luck);
    const PlannedCase& planned = plan.cases.at(pairs.front()->index);
    PassChange change{.case_ = planned.id,
                      .pass = pass,
                      .ratio = ratio.ratio,
                      .low = ratio.low,
                      .high = ratio.high,
                      .verdict = verdict_for(ratio, threshold),
                      .base_ms = before_ms,
                      .new_ms = after_ms,
                      .samples = samples,
                      .threshold = threshold,
                      .stalls = stalls,
                      .may_leak = !plan.duration_ms && may_leak(pass, pairs),
                      .has_parts = has_parts,
                      .pacing = pairs.back()->pacing,
                      .saw_all_steps = holds_for_a_job(pairs, &JobRun::ended),
                      .kept_heap = holds_for_a_job(pairs, &JobRun::kept_heap)};
    if (const PassPlan* before = pairs.front()->base.side.plan.find(pass),
        *after = pairs.front()->new_.side.plan.find(pass);
        before != nullptr && after != nullptr && is_other_implementation(before->impl, after->impl)) {
        std::tie(change.base_impl, change.new_impl) = std::tie(before->impl, after->impl);
    }
    for (const double log_ratio : log_ratios) change.pair_ratios.push_back(std::exp(log_ratio));
    if (is_paired(plan)) add_stalls(pairs, plan, change);
    if (change.verdict == Verdict::unresolved && is_paired(plan)) {
        change.seconds_to_settle = time_to_settle(change.size(), threshold, seconds, log_ratios.size());
    }
    return change;
}

bool is_settled(const PassChange& change) {
    constexpr std::size_t pairs_for_a_size = 9;
    constexpr double narrow = 1.1;
    return change.verdict != Verdict::unresolved &&
           (change.samples >= pairs_for_a_size ||
            (*change.high / *change.low < narrow && (!change.has_parts || change.pacing)));
}

bool has_vague_size(const PassChange& change) {
    constexpr double narrow = 0.05;
    return change.differs() && *change.high - *change.low > std::max(std::abs(change.ratio - 1) / 2, narrow);
}

double tolerance_of_result(const std::string& id, const std::string& result) {
    // Rounding can flip one ReLU, and then that unit's whole gradient differs.
    constexpr double with_a_flip = 1e-2;
    if (result.starts_with(gradient_of_layer)) return 2 * with_a_flip;  // in any of many layers
    const std::optional<Case> layer = try_parse_case(id);
    if (!layer) return tolerance_for(DataType::f32);  // a model, or a case of the user's own worker
    const auto has_relu = [](const auto& one) {
        return one.second.op.activation == "eltwise_relu" || contains(one.second.op.flags, "R");
    };
    const bool may_flip = layer->problem.algorithm == Algorithm::rnn_relu ||
                          std::ranges::any_of(layer->problem.primitives, has_relu);
    return std::max(tolerance_for(layer->problem.type), may_flip ? with_a_flip : 0);
}

}  // namespace backlash::analyzers
