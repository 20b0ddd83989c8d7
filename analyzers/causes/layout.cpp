#include <fmt/core.h>

#include <algorithm>

#include "analyzers/causes/causes.hpp"
#include "records/figures.hpp"

namespace backlash {
namespace {

constexpr double negligible_share = 0.25;

bool asks_for_layout(const Trial& trial, const Gap& gap) {
    return trial.change.options.contains("via") || trial.change.options.contains(gap.pass + ".via");
}

}  // namespace

std::optional<Cause> judge_layout(const Evidence& evidence) {
    const Gap& gap = evidence.gap;
    const auto tried = std::ranges::count_if(evidence.trials, [&](const Trial& trial) {
        return trial.purpose == Purpose::screen && asks_for_layout(trial, gap);
    });
    if (tried == 0) return std::nullopt;

    const Trial* best = evidence.best_trial(asks_for_layout);
    const double share = best != nullptr ? share_taken_back(gap, speedup_of_pass(*best, gap).ratio) : 0;
    if (share >= negligible_share) {
        const std::string before = evidence.plan().layout.value_or("other");
        const std::string after = best->changed.plan.at(gap.pass).layout.value_or("other");
        const std::string where = before == after || before == "other" || after == "other"
                                      ? "if you " + best->change.summary + ","
                                      : fmt::format("in {} and not {}", after, before);
        return Cause{Suspect::layout,
                     closes_gap(*best, gap, evidence.layer.type) ? Status::confirmed : Status::suspected,
                     fmt::format("{} it is {}", where, evidence.gain_in(*best))};
    }
    const bool some_differ = std::ranges::any_of(evidence.trials, [&](const Trial& trial) {
        return asks_for_layout(trial, gap) && trial.difference &&
               !gives_same_results(trial, evidence.layer.type);
    });
    if (some_differ)
        return Cause{Suspect::layout, Status::not_measurable, "another layout gives other results"};
    if (evidence.investigation == nullptr)
        return Cause{Suspect::layout, Status::not_measurable, "not every layout was tried"};
    if (best == nullptr)
        return Cause{Suspect::layout, Status::ruled_out, "no other layout gets a better kernel"};
    return Cause{Suspect::layout, Status::ruled_out,
                 share > 0
                     ? fmt::format("the best other layout takes back {} of the lost time", percent(share))
                     : "no other layout is faster"};
}

}  // namespace backlash
