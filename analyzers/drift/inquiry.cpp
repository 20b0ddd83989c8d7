#include "analyzers/drift/inquiry.hpp"

#include <algorithm>
#include <cmath>

namespace backlash::analyzers {
namespace {

Status status_after(const Inquiry& inquiry, Intervention what, const Ratio& gain, double slowdown,
                    double threshold) {
    const auto taken_back = [&](double speedup) { return share_of(slowdown, speedup); };
    const bool may_be_luck = what == Intervention::restart && gain.low < beyond_luck;
    const bool is_notable = taken_back(gain.ratio) >= negligible_share;
    if (inquiry.is_jobs_own && !may_be_luck &&
        (taken_back(*gain.low) >= decisive_share || (is_notable && matters(gain, threshold)))) {
        return Status::confirmed;
    }
    if (taken_back(*gain.high) < negligible_share) return Status::ruled_out;
    return *gain.low > 1 && is_notable ? Status::suspected : Status::not_measurable;
}

}  // namespace

double Inquiry::explained_by(double cost) const {
    constexpr double several_threads = 1.5;
    if (!has_slowed() || cost >= 1) return 1;
    // Half of the time makes a factor of 2, and that is little of a slowdown of 50. But threads meet at
    // barriers, where a stall of one costs far more than its length, so with several only the lost time
    // counts.
    const double share = symptoms.late("busy_threads") >= several_threads
                             ? cost / (1 - 1 / slowdown)
                             : -std::log1p(-cost) / std::log(slowdown);
    return std::clamp(share, 0.0, 1.0);
}

Sign Inquiry::by_signal(const Signal& signal, bool has_moved) const {
    using enum Sign::Course;
    const Shift* shift = symptoms.shifts.find(signal.name);
    if (shift == nullptr) return {unread, {seen::Moved{signal.meaning, signal.unit}}};
    return {has_moved ? moved : absent, {seen::Moved{signal.meaning, signal.unit, *shift}}};
}

Sign Inquiry::by_gain_in(Activity activity) const {
    if (!symptoms.gained) return {Sign::Course::unread};
    const double share = symptoms.gained->share_of(activity);
    return Sign{share > 0 ? Sign::Course::moved : Sign::Course::absent, {seen::GainedIn{activity, share}}}
        .costing(share * (1 - 1 / slowdown));
}

Cause Inquiry::weighed(Sign sign) const {
    using enum Sign::Course;
    Cause cause = judged(Status::not_measurable, std::move(sign.evidence));
    if (sign.course == absent || (sign.course == moved && explained_by(sign.most_cost) < negligible_share)) {
        cause.status = Status::ruled_out;
    } else if (sign.course == moved && explained_by(sign.least_cost) >= negligible_share) {
        cause.status = Status::suspected;
        cause.explains = explained_by(sign.least_cost);
    } else if (outcomes == nullptr) {
        if (sign.course == moved) cause.evidence.emplace_back(seen::DriftRemark::cost_unshown);
        if (sign.lead != nullptr) cause.fix = sign.lead;
    }
    if (sign.course == there_before) cause.evidence.emplace_back(seen::DriftRemark::there_before);
    return cause;
}

Cause Inquiry::tested(Cause cause, Intervention what, const std::optional<Ratio>& gain) const {
    if (outcomes == nullptr || cause.status == Status::ruled_out) return cause;
    if (gain) {
        cause.status = status_after(*this, what, *gain, slowdown, outcomes->soak.threshold);
        cause.taken_back = share_of(slowdown, gain->ratio);
    }
    const SoakTrial* trial = outcomes->trial(what);
    cause.evidence.emplace_back(
        seen::Tried{what, gain, cause.taken_back, trial != nullptr ? trial->dropped : std::nullopt});
    return cause;
}

Cause Inquiry::proved(Cause cause, const Sign& sign, Intervention what) const {
    const auto proof =
        live != nullptr && cause.status != Status::ruled_out ? live->proof_by(what) : std::nullopt;
    if (!proof) return cause;
    // One that could not tell leaves the signal's verdict.
    if (const Status status = proof->trial.gain ? status_after(*this, what, *proof->trial.gain,
                                                               proof->slowdown, live->threshold)
                                                : Status::not_measurable;
        status != Status::not_measurable) {
        cause.status = status;
        cause.taken_back = share_of(proof->slowdown, proof->trial.gain->ratio);
        cause.explains = std::max(cause.explains, cause.taken_back);
        cause.fix.reset();
        std::erase_if(cause.evidence, [](const Observation& one) {
            const auto* remark = find_in<seen::DriftRemark>({one});
            return remark != nullptr && *remark == seen::DriftRemark::cost_unshown;
        });
    }
    cause.evidence.emplace_back(seen::Tried{what, proof->trial.gain, cause.taken_back,
                                            proof->trial.live->trial.dropped, proof->trial.live->threads});
    if (cause.is_blamed() && sign.course != Sign::Course::moved && !proof->has_control) {
        cause.status = Status::not_measurable;
        cause.evidence.emplace_back(seen::DriftRemark::may_have_cost_before);
    }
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
