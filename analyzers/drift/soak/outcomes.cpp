#include "analyzers/drift/soak/outcomes.hpp"

#include <algorithm>

namespace backlash::analyzers {

std::optional<Ratio> speedup_in(const SoakTrial& trial, const SoakPlan& soak, std::optional<Phase> phase) {
    const auto ms_of = [&](const TurnSample& stint) {
        return phase ? phase_ms(stint.pace, soak, *phase) : full_batch_ms(stint.pace, soak);
    };
    Series ratios;
    for (std::size_t round = 0; round < trial.changed.size(); ++round) {
        if (ms_of(trial.changed[round]) > 0) {
            ratios.push_back(ms_of(trial.base.at(round)) / ms_of(trial.changed[round]));
        }
    }
    const auto interval = stats::median_interval(ratios, 0.999);
    if (trial.dropped || !interval) return std::nullopt;
    return Ratio{stats::median(ratios), interval->low, interval->high};
}

double share_of(double slowdown, double speedup) {
    return std::clamp((1 - 1 / speedup) / (1 - 1 / slowdown), 0.0, 1.0);
}

const SoakTrial* SoakEvidence::trial(Intervention what) const {
    const auto trials = record.all<SoakTrial>();
    const auto found = std::ranges::find(trials, what, &SoakTrial::what);
    return found != trials.end() ? *found : nullptr;
}

std::optional<Ratio> SoakEvidence::speedup(Intervention what) const {
    const SoakTrial* found = trial(what);
    return found != nullptr ? speedup_in(*found, soak()) : std::nullopt;
}

bool SoakEvidence::matters(const Ratio& ratio) const {
    return ratio.ratio >= 1 + soak().threshold && ratio.low >= 1 + soak().threshold / 2;
}

}  // namespace backlash::analyzers
