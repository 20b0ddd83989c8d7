#include "analyzers/gaps/causes/causes.hpp"
#include "analyzers/gaps/impl_class.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {
namespace {

bool changes_implementation(const Trial& trial, const Gap& gap) {
    return !trial.change.threads && trial.changed.plan.at(gap.pass).impl != trial.base.plan.at(gap.pass).impl;
}

/// How much slower forward is on the slow pass's implementation, if that accounts for most of the gap.
std::optional<Ratio> reproduced_slowdown(const GapInquiry& inquiry) {
    if (inquiry.gap.against != Baseline::forward) return std::nullopt;
    for (const Trial& trial : inquiry.trials) {
        if (trial.purpose != Purpose::reproduce || !gives_same_results(trial, inquiry.layer.problem.type)) {
            continue;
        }
        if (trial.changed.plan.at(pass::fwd).impl != inquiry.plan().impl) continue;
        const Ratio slowdown =
            stats::paired_ratio(trial.changed.turns.at(pass::fwd).ms, trial.base.turns.at(pass::fwd).ms);
        if (slowdown.low &&
            (*slowdown.low - 1) * inquiry.gap.expected_ms >= decisive_share * inquiry.gap.lost_ms()) {
            return slowdown;
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<Cause> judge_implementation(const GapInquiry& inquiry) {
    if (inquiry.gap.against == Baseline::reorders) return std::nullopt;
    const seen::Implementation own = implementation_in(inquiry.layer, inquiry.measurement, inquiry.gap);
    // That no other implementation is faster does not clear this one: all of them may be slow.
    Cause cause = judged(
        is_of_slower_class(own, inquiry.layer.problem.kind) ? Status::suspected : Status::not_measurable,
        {own});
    if (inquiry.investigation != nullptr) {
        const std::vector<Rejection>& rejections = inquiry.investigation->rejections;
        const auto rejection = std::ranges::find(rejections, inquiry.gap.pass, &Rejection::pass);
        if (rejection != rejections.end()) cause.evidence.emplace_back(*rejection);
    }

    const Trial* best = inquiry.best_trial(changes_implementation);
    if (best != nullptr && closes_gap(*best, inquiry.gap, inquiry.layer.problem.type)) {
        cause.status = Status::confirmed;
        cause.evidence.emplace_back(inquiry.gain_in(*best, seen::Gain::By::implementation,
                                                    best->changed.plan.at(inquiry.gap.pass).impl));
    } else if (const auto slowdown = reproduced_slowdown(inquiry)) {
        cause.status = Status::confirmed;
        cause.evidence.emplace_back(seen::ForwardAsSlow{*slowdown});
    } else if (inquiry.investigation != nullptr) {
        cause.evidence.emplace_back(best != nullptr ? seen::GapRemark::no_faster_implementation
                                                    : seen::GapRemark::no_other_implementation);
    }
    return cause;
}

}  // namespace backlash::analyzers
