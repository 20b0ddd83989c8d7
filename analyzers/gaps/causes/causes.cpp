#include "analyzers/gaps/causes/causes.hpp"

namespace backlash::analyzers {

const Trial* GapInquiry::best_trial(bool (*matches)(const Trial&, const Gap&)) const {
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

seen::Gain GapInquiry::gain_in(const Trial& trial, seen::Gain::By by, std::string after,
                               std::string before) const {
    const Ratio speedup = speedup_of_pass(trial, gap);
    return {by, std::move(after), std::move(before), speedup, share_taken_back(gap, speedup.ratio)};
}

std::vector<Cause> causes_of(const GapInquiry& inquiry) {
    static const Named<std::optional<Cause> (*)(const GapInquiry&)> judges{
        {gap_cause::debug_build, judge_debug_build},
        {gap_cause::implementation, judge_implementation},
        {gap_cause::layout, judge_layout},
        {gap_cause::reorders, judge_reorders},
        {gap_cause::threading, judge_threading}};
    std::vector<Cause> causes;
    for (const auto& [name, judge] : judges) {
        if (auto cause = judge(inquiry)) causes.emplace_back(std::move(*cause)).cause = name;
    }
    put_likeliest_first(causes);
    return causes;
}

}  // namespace backlash::analyzers
