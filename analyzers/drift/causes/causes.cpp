#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers {
namespace causes {

std::vector<DriftCause> all() {
    return {BACKLASH_DRIFT_CAUSES};
}

}  // namespace causes

Cause DriftCause::named(Cause cause) const {
    cause.cause = name;
    if (cause.is_blamed()) cause.fix = fix;
    return cause;
}

std::vector<Cause> judge_causes(const Inquiry& inquiry, Owner owner) {
    std::vector<Cause> verdicts;
    for (const DriftCause& candidate : causes::all()) {
        if (candidate.owner != owner) continue;
        Cause cause = candidate.judge(inquiry);
        if (owner == Owner::job && !inquiry.is_jobs_own && cause.is_blamed()) {
            cause.status = Status::not_measurable;
        }
        // Both sides of an experiment have the same machine, so what one of them showed is not its doing.
        if (owner == Owner::machine && inquiry.is_paired && cause.status != Status::ruled_out) {
            cause = judged(Status::ruled_out, {seen::DriftRemark::same_machine});
        }
        verdicts.push_back(candidate.named(std::move(cause)));
    }
    return verdicts;
}

std::vector<Cause> judge_causes(const Inquiry& inquiry) {
    std::vector<Cause> verdicts = judge_causes(inquiry, Owner::job);
    const std::vector<Cause> of_machine = judge_causes(inquiry, Owner::machine);
    verdicts.insert(inquiry.is_jobs_own ? verdicts.end() : verdicts.begin(), of_machine.begin(),
                    of_machine.end());
    put_likeliest_first(verdicts);
    return verdicts;
}

Cause unless_explained(Cause cause, const DriftCause& other, const Inquiry& inquiry) {
    const Cause theirs = other.judge(inquiry);
    if (inquiry.outcomes == nullptr || !cause.is_blamed() || !theirs.is_blamed()) return cause;
    const bool is_all_theirs = theirs.status == Status::confirmed && theirs.taken_back >= decisive_share;
    cause.status = is_all_theirs ? Status::ruled_out : Status::not_measurable;
    cause.evidence.emplace_back(seen::AlsoRemoves{other.name});
    return cause;
}

std::optional<Intervention> next_experiment(const Inquiry& inquiry) {
    for (const DriftCause& cause : causes::all()) {
        if (cause.is_worth_trying != nullptr && inquiry.outcomes->trial(cause.experiment) == nullptr &&
            cause.is_worth_trying(inquiry)) {
            return cause.experiment;
        }
    }
    return std::nullopt;
}

}  // namespace backlash::analyzers
