#include "analyzers/gaps/causes/causes.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {
namespace {

bool is_on_one_thread(const Trial& trial, const Gap& /*gap*/) {
    return trial.change.threads == 1;
}

/// How many times faster the pass is on all threads than on one, in each round.
Series scaling_of(const Trial& trial, const std::string& pass) {
    return stats::ratios_of(trial.changed.turns.at(pass).ms, trial.base.turns.at(pass).ms);
}

}  // namespace

std::optional<Cause> judge_threading(const GapInquiry& inquiry) {
    const Gap& gap = inquiry.gap;
    const Trial* trial = inquiry.best_trial(is_on_one_thread);
    if (trial == nullptr || gap.against == Baseline::reorders) return std::nullopt;
    if (is_disturbed(trial->waiting)) {
        return judged(Status::not_measurable, {seen::Disturbed{*trial->waiting}});
    }

    const int threads = inquiry.context.threads;
    const Series own = scaling_of(*trial, gap.pass);
    // Forward shows how well this machine's threads can scale. Without it, perfect scaling is only a guess
    // (they may share cores), so nothing can be confirmed.
    const bool has_control = gap.against == Baseline::forward;
    Series control = has_control ? scaling_of(*trial, pass::fwd) : Series(own.size(), threads);
    Evidence facts{seen::Scaling{threads, stats::median(own),
                                 has_control ? std::optional(stats::median(control)) : std::nullopt}};

    // Forward can gain more than the threads' number, by fitting their caches. No pass owes that.
    for (double& gain : control) gain = std::min<double>(gain, threads);
    const Ratio shortfall = stats::paired_ratio(control, own);
    const auto explains = [&](double factor, double share) { return share_taken_back(gap, factor) >= share; };
    Status status = Status::not_measurable;
    if (explains(shortfall.ratio, negligible_share)) {
        const bool is_proved = has_control && gives_same_results(*trial, inquiry.layer.problem.type) &&
                               explains(shortfall.low.value_or(1), decisive_share);
        status = is_proved ? Status::confirmed : Status::suspected;
    } else if (shortfall.high && !explains(*shortfall.high, decisive_share)) {
        status = Status::ruled_out;
    }
    if (status == Status::not_measurable) facts.emplace_back(seen::GapRemark::too_noisy);
    return judged(status, facts);
}

}  // namespace backlash::analyzers
