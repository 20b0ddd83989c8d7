#include "analyzers/drift/inquiry.hpp"

namespace backlash::analyzers {
namespace {

Status status_after(const Inquiry& inquiry, Intervention what, const Ratio& gain) {
    const auto taken_back = [&](double speedup) { return share_of(inquiry.slowdown, speedup); };
    const bool may_be_luck = what == Intervention::restart && gain.low < beyond_luck;
    if (inquiry.is_jobs_own && !may_be_luck &&
        (taken_back(*gain.low) >= decisive_share || inquiry.outcomes->matters(gain))) {
        return Status::confirmed;
    }
    if (taken_back(*gain.high) < negligible_share) return Status::ruled_out;
    return *gain.low > 1 && taken_back(gain.ratio) >= negligible_share ? Status::suspected
                                                                       : Status::not_measurable;
}

}  // namespace

Cause Inquiry::by_signal(const Signal& signal, bool agrees) const {
    const Shift* shift = symptoms.shifts.find(signal.name);
    if (shift == nullptr) return judged(Status::not_measurable, {seen::Moved{signal.meaning, signal.unit}});
    return judged(agrees ? Status::suspected : Status::ruled_out,
                  {seen::Moved{signal.meaning, signal.unit, *shift}});
}

Cause Inquiry::tested(Cause cause, Intervention what, const std::optional<Ratio>& gain) const {
    if (outcomes == nullptr || cause.status == Status::ruled_out) return cause;
    if (gain) {
        cause.status = status_after(*this, what, *gain);
        cause.taken_back = share_of(slowdown, gain->ratio);
    }
    const SoakTrial* trial = outcomes->trial(what);
    cause.evidence.emplace_back(
        seen::Tried{what, gain, cause.taken_back, trial != nullptr ? trial->dropped : std::nullopt});
    return cause;
}

Cause Inquiry::reproduced(Cause cause, const Signal& signal) const {
    // The replay's turns are short, and the scheduler favours a process that has just woken.
    constexpr double least_share_of_rise = 1.0 / 3;
    const auto replay = speedup(Intervention::replay);
    const Shift* waiting = symptoms.shifts.find("waiting");
    if (!is_explained_by(signal.name, decisive_share) || !replay || waiting == nullptr ||
        share_of(slowdown, replay->ratio) >= decisive_share) {
        return cause;
    }
    Series waits;
    for (const TurnSample& turn : outcomes->trial(Intervention::replay)->changed) {
        waits.push_back(turn.waiting.value_or(0));
    }
    if (stats::mean(waits) - waiting->early < least_share_of_rise * symptoms.rise_of("waiting")) return cause;
    cause.status = Status::confirmed;
    cause.evidence.emplace_back(seen::ReplayWaits{stats::mean(waits)});
    return cause;
}

}  // namespace backlash::analyzers
