#include "analyzers/drift/causes/causes.hpp"

#include <algorithm>

namespace backlash::analyzers {
namespace causes {

std::vector<DriftCause> all() {
    return {BACKLASH_DRIFT_CAUSES};
}

bool has_lasting_effect(Intervention what) {
    return std::ranges::any_of(all(), [&](const DriftCause& cause) {
        return cause.live && cause.live->what == what && cause.live->lasts;
    });
}

}  // namespace causes

namespace {

/// In the table's order.
std::vector<Cause> judge_each_cause(const Inquiry& inquiry) {
    std::vector<Cause> verdicts;
    for (const DriftCause& candidate : causes::all()) {
        Cause cause = candidate.judge(inquiry);
        // Both sides of an experiment have the same machine, so what one of them showed is not its doing.
        if (candidate.owner == Owner::machine && inquiry.is_paired && cause.status != Status::ruled_out) {
            cause = judged(Status::ruled_out, {seen::DriftRemark::same_machine});
        }
        verdicts.push_back(std::move(cause));
    }
    return verdicts;
}

/// A slowdown is the job's or the machine's, and has either suspects or a lead.
std::vector<Cause> laid_on(Owner owner, std::vector<Cause> verdicts) {
    const std::vector<DriftCause> table = causes::all();
    std::vector<Cause> causes;
    for (const bool is_owners : {true, false}) {
        for (std::size_t i = 0; i < table.size(); ++i) {
            if (is_owners != (table[i].owner == owner)) continue;
            Cause& cause = verdicts[i];
            // Such a cause needs a kind of sample that this command does not take.
            if (cause.evidence.empty() && cause.status == Status::not_measurable) continue;
            if (!is_owners && cause.is_blamed()) {
                cause.status = Status::not_measurable;
                cause.evidence.emplace_back(owner == Owner::job ? seen::DriftRemark::job_is_likelier
                                                                : seen::DriftRemark::machine_is_likelier);
            }
            causes.push_back(table[i].named(std::move(cause)));
        }
    }
    std::ranges::stable_sort(causes, std::greater(), [](const Cause& cause) {
        return cause.is_blamed() ? cause.explains : std::nullopt;
    });
    put_likeliest_first(causes);
    for (Cause& cause : causes) {
        if (causes.front().is_blamed() && !cause.is_blamed()) cause.fix.reset();
    }
    return causes;
}

}  // namespace

Cause DriftCause::judge(const Inquiry& inquiry) const {
    const Sign shown = sign(inquiry);
    Cause cause = inquiry.weighed(shown);
    if (live) cause = inquiry.proved(std::move(cause), shown, live->what);
    if (live && inquiry.live != nullptr && cause.status == Status::confirmed) {
        cause.code = live->code(*inquiry.live->proof_by(live->what).value().trial.live);
    }
    return test != nullptr ? test(std::move(cause), inquiry) : cause;
}

Cause DriftCause::named(Cause cause) const {
    cause.cause = name;
    if (cause.is_blamed() && !cause.fix) cause.fix = fix;
    return cause;
}

std::vector<Cause> judge_causes(const Inquiry& inquiry) {
    return laid_on(inquiry.is_jobs_own ? Owner::job : Owner::machine, judge_each_cause(inquiry));
}

Blame blame_by_signals(const Inquiry& inquiry) {
    std::vector<Cause> verdicts = judge_each_cause(inquiry);
    const auto most_explained_by = [&, table = causes::all()](Owner owner) {
        std::optional<double> most;
        for (std::size_t i = 0; i < table.size(); ++i) {
            if (table[i].owner != owner || !verdicts[i].is_blamed()) continue;
            most = std::max(most, verdicts[i].explains);
        }
        return most;
    };
    const auto by_job = most_explained_by(Owner::job);
    const auto by_machine = most_explained_by(Owner::machine);
    // A job that crowds itself or outgrows the memory also moves the machine's signals, so it wins a tie.
    const Owner owner = by_machine > by_job ? Owner::machine : Owner::job;
    return {by_job || by_machine ? std::optional(owner) : std::nullopt, laid_on(owner, std::move(verdicts))};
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
