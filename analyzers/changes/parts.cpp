#include "analyzers/changes/parts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analyzers/blame.hpp"
#include "analyzers/changes/differences.hpp"
#include "analyzers/changes/jobs.hpp"

namespace backlash::analyzers {
namespace {

std::vector<std::size_t> parts_in(Phase phase, const std::vector<Part>& all) {
    std::vector<std::size_t> parts;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (all[i].phase == phase) parts.push_back(i);
    }
    return parts;
}

/// The median times of some parts, on the base and as their ratios make them. Nothing for a long pair.
std::optional<std::pair<double, double>> times_of(const std::vector<std::size_t>& parts, const Pair& pair) {
    const std::vector<Series>& before = pair.base.side.turns.at(timed::step).part_ms;
    const std::vector<Series>& after = pair.new_.side.turns.at(timed::step).part_ms;
    if (before.empty()) return std::nullopt;
    std::pair<double, double> sums;
    for (const std::size_t part : parts) {
        const double ms = stats::median(before[part]);
        sums.first += ms;
        sums.second += ms * std::exp(log_ratio_of_part(before[part], after[part]));
    }
    return sums;
}

}  // namespace

double log_ratio_of_part(const Series& before, const Series& after) {
    return std::log(stats::median(stats::ratios_of(after, before)));
}

std::vector<std::size_t> all_parts_of(const std::vector<Part>& parts) {
    std::vector<std::size_t> all(parts.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
}

std::optional<Series> log_ratios_by_parts(const Pairs& pairs, double threshold) {
    constexpr double chance_of_a_false_gap = 0.1;
    Series log_ratios;
    Series missed;
    for (const Pair* pair : pairs) {
        const auto ms = times_of(all_parts_of(pairs.front()->base.parts), *pair);
        if (!ms) continue;
        missed.push_back(typical_log_ratio(pair->base.side.turns.at(timed::step).ms,
                                           pair->new_.side.turns.at(timed::step).ms) -
                         log_ratios.emplace_back(std::log(ms->second / ms->first)));
    }
    if (missed.size() < 2) return std::nullopt;
    const double least =
        std::max(std::log1p(threshold) / 2, stats::margin_of_mean(missed, chance_of_a_false_gap));
    return std::abs(stats::median(missed)) < least ? std::optional(log_ratios) : std::nullopt;
}

StepSplit::StepSplit(const PassChange& step, const std::vector<Part>& base, const std::vector<Part>& changed,
                     double alpha, const PartRule& rule)
    : is_slower_(step.ratio > 1) {
    const auto has_pass = [](const Part& part) { return part.pass.has_value(); };
    const auto shares =
        static_cast<double>(std::ranges::count_if(base, has_pass) + std::ssize(names_of<Phase>()));
    const auto row_for = [&](std::string name, Phase phase, const std::vector<std::size_t>& parts) {
        PassChange row = row_of_part(step, std::move(name), rule(parts, alpha / shares));
        row.phase = phase;
        if (step.differs()) row.share = row.lost_ms() / step.lost_ms();
        return row;
    };
    for (const Phase phase :
         {Phase::data, Phase::forward, Phase::backward, Phase::update, Phase::creation, Phase::other}) {
        constexpr double least_share_of_step = 0.01;
        const std::vector<std::size_t> parts = parts_in(phase, base);
        if (parts.empty()) continue;
        const PassChange row = row_for(name_of(phase), phase, parts);
        if ((phase == Phase::data || phase >= Phase::creation) &&
            std::max(row.base_ms, row.new_ms) < least_share_of_step * step.base_ms) {
            continue;
        }
        rows.push_back(row);
        const bool has_layers =
            std::ranges::any_of(parts, [&](std::size_t part) { return has_pass(base[part]); });
        places_.push_back(has_layers ? std::nullopt : std::optional(Place{.phase = phase}));
    }
    for (std::size_t i = 0; i < base.size(); ++i) {
        const Part& part = base[i];
        if (!part.pass) continue;
        // A case that is looped by itself is its only layer.
        const auto layer = part.name != part.case_ ? std::optional(part.name) : std::nullopt;
        PassChange& row =
            rows.emplace_back(row_for(layer ? *layer + " " + *part.pass : *part.pass, part.phase, {i}));
        row.layer = layer;
        row.base_impl = part.impl;
        row.new_impl = changed.at(i).impl;
        places_.emplace_back(Place{layer, part.phase, part.pass});
    }
}

void StepSplit::explain(Finding& finding) const {
    constexpr double least_share = 0.05;
    constexpr std::size_t most_places = 5;
    std::vector<std::size_t> sure;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const bool has_moved = rows[i].low && (is_slower_ ? *rows[i].low > 1 : *rows[i].high < 1);
        if (places_[i] && has_moved && rows[i].share >= least_share) sure.push_back(i);
    }
    std::ranges::stable_sort(sure, std::greater(), [&](std::size_t i) { return rows[i].share; });
    sure.resize(std::min(sure.size(), most_places));
    double replaced_share = 0;
    for (const std::size_t i : sure) {
        const PassChange& row = rows[i];
        finding.where.emplace_back(*places_[i]).share = std::min(*row.share, 1.0);
        if (!finding.side && *row.share >= negligible_share &&
            is_other_implementation(row.base_impl.value_or(""), row.new_impl.value_or(""))) {
            finding.causes.push_back({"implementation",
                                      Status::suspected,
                                      {seen::Replaced{*row.base_impl, *row.new_impl, row.pass}}});
            replaced_share += *row.share;
        }
    }
    // The counts are of the whole step, and another kernel moves them anyway.
    std::erase_if(finding.causes, [&](const Cause& cause) {
        return replaced_share >= decisive_share && find_in<seen::CountMoved>(cause.evidence) != nullptr;
    });
}

std::optional<Finding> StepSplit::widening(bool is_over_time) const {
    const auto forward = std::ranges::find(rows, Phase::forward, &PassChange::phase);
    const auto backward = std::ranges::find(rows, Phase::backward, &PassChange::phase);
    if (forward == rows.end() || backward == rows.end()) return std::nullopt;
    return widening_between(*forward, *backward, is_over_time);
}

Estimate estimate_from(const Series& base_ms, const Series& new_ms, double alpha) {
    constexpr std::size_t fewest_pairs = 4;
    const Series log_ratios = stats::logarithms(stats::ratios_of(new_ms, base_ms));
    const double size = stats::mean(log_ratios);
    return {log_ratios.size() < fewest_pairs
                ? Ratio{std::exp(size)}
                : stats::ratio_from_log(size, stats::margin_of_mean(log_ratios, alpha)),
            stats::median(base_ms), stats::median(new_ms), log_ratios.size()};
}

PassChange row_of_part(const PassChange& step, std::string name, const Estimate& estimate) {
    PassChange row{.case_ = step.case_,
                   .pass = std::move(name),
                   .base_ms = estimate.base_ms,
                   .new_ms = estimate.new_ms,
                   .samples = estimate.samples,
                   .threshold = step.threshold};
    set_size(estimate.ratio, row);
    return row;
}

std::optional<StepSplit> split_of(const PassChange& step, const Pairs& pairs, const ComparePlan& plan) {
    std::vector<Part> base = pairs.front()->base.parts;
    std::vector<Part> changed = pairs.front()->new_.parts;
    const std::size_t timed_parts = base.size();
    if (timed_parts == 0 || (timed_parts == 1 && step.pacing)) return std::nullopt;
    const std::vector<SharedLayer> layers = shared_layers(pairs);
    for (const SharedLayer& layer : layers) {
        base.push_back(layer.base);
        changed.push_back(layer.new_);
    }
    const auto rule = [&](std::vector<std::size_t> parts, double alpha) {
        // A job's layers are within its phases, and were timed in other steps.
        if (parts.front() >= timed_parts) {
            const SharedLayer& layer = layers[parts.front() - timed_parts];
            return estimate_from(layer.base_ms, layer.new_ms, alpha);
        }
        std::erase_if(parts, [&](std::size_t part) { return part >= timed_parts; });
        Series base_ms;
        Series new_ms;
        for (const Pair* pair : pairs) {
            const auto ms = times_of(parts, *pair);
            if (!ms) continue;
            base_ms.push_back(ms->first);
            new_ms.push_back(ms->second);
        }
        return estimate_from(base_ms, new_ms, alpha);
    };
    return StepSplit(step, base, changed, alpha_for_a_pass(plan), rule);
}

std::optional<Finding> widening_between(const PassChange& forward, const PassChange& backward,
                                        bool is_over_time) {
    const Ratio by = stats::quotient_of(backward.size(), forward.size());
    if (verdict_for(by, backward.threshold) != Verdict::slower) return std::nullopt;
    return Finding{.kind = FindingKind::gap,
                   .summary = {seen::Widened{backward.pass, by, is_over_time}},
                   .case_ = backward.case_,
                   .pass = backward.pass,
                   .against = Baseline::forward}
        .sized(by);
}

}  // namespace backlash::analyzers
