#include "analyzers/gaps/causes/causes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"

namespace backlash::analyzers {

const Trial* Evidence::best_trial(bool (*matches)(const Trial&, const Gap&)) const {
    const auto merit = [&](const Trial& trial) {
        return std::pair(closes_gap(trial, gap, layer.problem.type), speedup_of_pass(trial, gap).ratio);
    };
    const Trial* best = nullptr;
    for (const Trial& trial : trials) {
        if (trial.purpose != Purpose::screen || !was_timed(trial) || !matches(trial, gap)) continue;
        if (trial.difference && !gives_same_results(trial, layer.problem.type)) continue;
        if (best == nullptr || merit(trial) > merit(*best)) best = &trial;
    }
    return best;
}

std::string Evidence::gain_in(const Trial& trial) const {
    const Ratio speedup = speedup_of_pass(trial, gap);
    return fmt::format("{} faster{}, which takes back {} of the lost time", times(speedup.ratio),
                       speedup.low ? " " + bounds(*speedup.low, *speedup.high) : "",
                       percent(share_taken_back(gap, speedup.ratio)));
}

std::vector<Cause> causes_of(const Evidence& evidence) {
    std::vector<Cause> causes;
    for (const auto judge :
         {judge_debug_build, judge_implementation, judge_layout, judge_reorders, judge_threading}) {
        if (auto cause = judge(evidence)) causes.push_back(std::move(*cause));
    }
    std::ranges::stable_sort(causes, {}, &Cause::status);
    return causes;
}

}  // namespace backlash::analyzers
