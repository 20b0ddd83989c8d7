#include <algorithm>

#include "analyzers/gaps/causes/causes.hpp"

namespace backlash::analyzers {
namespace {

bool asks_for_layout(const Trial& trial, const Gap& gap) {
    return trial.change.options.contains("via") || trial.change.options.contains(gap.pass + ".via");
}

/// Why layouts that showed no gain do not clear this one, if so.
std::optional<Observation> reason_for_doubt(const GapInquiry& inquiry) {
    if (inquiry.investigation == nullptr) return seen::GapRemark::layouts_left_untried;
    for (const Trial& trial : inquiry.trials) {
        if (!asks_for_layout(trial, inquiry.gap)) continue;
        if (trial.failed) return seen::TrialFailed{trial.dropped.value_or("")};
        if (trial.difference && !gives_same_results(trial, inquiry.layer.problem.type)) {
            return seen::GapRemark::layout_changes_results;
        }
        if (is_disturbed(trial.waiting)) return seen::GapRemark::machine_too_busy;
    }
    return std::nullopt;
}

}  // namespace

std::optional<Cause> judge_layout(const GapInquiry& inquiry) {
    const Gap& gap = inquiry.gap;
    const auto tried = std::ranges::count_if(inquiry.trials, [&](const Trial& trial) {
        return trial.purpose == Purpose::screen && asks_for_layout(trial, gap);
    });
    if (tried == 0 && inquiry.investigation == nullptr) return std::nullopt;
    if (tried == 0) return judged(Status::not_measurable, {seen::GapRemark::no_other_layout});

    const Trial* best = inquiry.best_trial(asks_for_layout);
    const double share = best != nullptr ? share_taken_back(gap, speedup_of_pass(*best, gap).ratio) : 0;
    if (share >= negligible_share) {
        const std::string before = inquiry.plan().layout.value_or("other");
        const std::string after = best->changed.plan.at(gap.pass).layout.value_or("other");
        const bool has_names = before != after && before != "other" && after != "other";
        return judged(
            closes_gap(*best, gap, inquiry.layer.problem.type) ? Status::confirmed : Status::suspected,
            {has_names ? inquiry.gain_in(*best, seen::Gain::By::layout, after, before)
                       : inquiry.gain_in(*best, seen::Gain::By::change, best->change.summary)});
    }
    if (const auto reason = reason_for_doubt(inquiry)) return judged(Status::not_measurable, {*reason});
    if (best == nullptr) return judged(Status::ruled_out, {seen::GapRemark::no_better_kernel});
    return judged(Status::ruled_out, {seen::BestLayout{share}});
}

}  // namespace backlash::analyzers
