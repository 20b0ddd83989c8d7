#include "analyzers/gaps/trials.hpp"

#include <algorithm>

#include "analyzers/gaps/rounds.hpp"

namespace backlash::analyzers {

bool was_timed(const Trial& trial) {
    return !trial.dropped && rounds_of(trial.base) > 0 && rounds_of(trial.changed) > 0;
}

bool gives_same_results(const Trial& trial, DataType type) {
    return trial.difference && *trial.difference <= tolerance_for(type);
}

Ratio speedup_of_pass(const Trial& trial, const Gap& gap) {
    if (gap.against != Baseline::reorders) {
        return stats::paired_ratio(trial.base.turns.at(gap.pass).ms, trial.changed.turns.at(gap.pass).ms);
    }
    // Passes share reorders, and one that only moves to another pass is not saved.
    const auto others_ms = [&](const Samples& side) {
        double total = 0;
        for (const std::string& pass : side.plan.names()) {
            const Turns* reorders = side.turns.find(timed::reorders_of(pass));
            if (pass != gap.pass && reorders != nullptr) total += stats::median(reorders->ms);
        }
        return total;
    };
    const double moved_ms = std::max(others_ms(trial.changed) - others_ms(trial.base), 0.0);
    Series changed = with_reorders(trial.changed, gap.pass);
    for (double& ms : changed) ms += moved_ms;
    return stats::paired_ratio(with_reorders(trial.base, gap.pass), changed);
}

Ratio speedup_of_step(const Trial& trial) {
    return stats::paired_ratio(whole_step(trial.base), whole_step(trial.changed));
}

double share_taken_back(const Gap& gap, double speedup) {
    return std::min(gap.ms * (1 - 1 / speedup) / gap.lost_ms(), 1.0);
}

bool closes_gap(const Trial& trial, const Gap& gap, DataType type) {
    if (!was_timed(trial) || !gives_same_results(trial, type)) return false;
    const auto at_least = speedup_of_pass(trial, gap).low;
    return at_least && share_taken_back(gap, *at_least) >= decisive_share;
}

}  // namespace backlash::analyzers
