#include <fmt/core.h>

#include <algorithm>

#include "analyzers/gaps/causes/causes.hpp"
#include "base/figures.hpp"

namespace backlash::analyzers {
namespace {

bool asks_for_layout(const Trial& trial, const Gap& gap) {
    return trial.change.options.contains("via") || trial.change.options.contains(gap.pass + ".via");
}

/// Why layouts that showed no gain do not clear this one, if so.
std::optional<std::string> reason_for_doubt(const Evidence& evidence) {
    if (evidence.investigation == nullptr) return "not every layout was tried";
    for (const Trial& trial : evidence.trials) {
        if (!asks_for_layout(trial, evidence.gap)) continue;
        if (trial.failed) return "another layout could not be tried: " + trial.dropped.value_or("");
        if (trial.difference && !gives_same_results(trial, evidence.layer.problem.type)) {
            return "another layout gives other results";
        }
        if (is_disturbed(trial.waiting)) return "the machine was too busy while the other layouts were timed";
    }
    return std::nullopt;
}

}  // namespace

std::optional<Cause> judge_layout(const Evidence& evidence) {
    const Gap& gap = evidence.gap;
    const auto tried = std::ranges::count_if(evidence.trials, [&](const Trial& trial) {
        return trial.purpose == Purpose::screen && asks_for_layout(trial, gap);
    });
    if (tried == 0 && evidence.investigation == nullptr) return std::nullopt;
    if (tried == 0) {
        return Cause{Suspect::layout, Status::not_measurable,
                     "backlash has no other layout to try for this layer"};
    }

    const Trial* best = evidence.best_trial(asks_for_layout);
    const double share = best != nullptr ? share_taken_back(gap, speedup_of_pass(*best, gap).ratio) : 0;
    if (share >= negligible_share) {
        const std::string before = evidence.plan().layout.value_or("other");
        const std::string after = best->changed.plan.at(gap.pass).layout.value_or("other");
        const std::string where = before == after || before == "other" || after == "other"
                                      ? "if you " + best->change.summary + ","
                                      : fmt::format("in {} and not {}", after, before);
        return Cause{
            Suspect::layout,
            closes_gap(*best, gap, evidence.layer.problem.type) ? Status::confirmed : Status::suspected,
            fmt::format("{} it is {}", where, evidence.gain_in(*best))};
    }
    if (const auto reason = reason_for_doubt(evidence)) {
        return Cause{Suspect::layout, Status::not_measurable, *reason};
    }
    if (best == nullptr) {
        return Cause{Suspect::layout, Status::ruled_out, "no other layout gets a better kernel"};
    }
    return Cause{Suspect::layout, Status::ruled_out,
                 share > 0
                     ? fmt::format("the best other layout takes back {} of the lost time", percent(share))
                     : "no other layout is faster"};
}

}  // namespace backlash::analyzers
