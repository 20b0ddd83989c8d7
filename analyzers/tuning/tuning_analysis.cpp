#include "analyzers/analysis.hpp"
#include "analyzers/drift/outcomes.hpp"
#include "analyzers/tuning/remedies/remedies.hpp"
#include "analyzers/tuning/screening.hpp"
#include "base/text.hpp"
#include "stats/descriptive.hpp"

namespace backlash::analyzers {
namespace {

TriedRemedy describe_remedy(const JobRemedy& remedy, const JobRemedies& all, const RemedyPairs& pairs,
                            double threshold) {
    const Screening screening(remedy, pairs, threshold);
    TriedRemedy tried{.name = remedy.name,
                      .summary = remedy.summary,
                      .pairs = screening.pairs.size(),
                      .changes_arithmetic = remedy.changes_arithmetic,
                      .error = screening.error};
    if (const auto& speedup = screening.speedup) {
        std::tie(tried.speedup, tried.low, tried.high) =
            std::tie(speedup->ratio, speedup->low, speedup->high);
        tried.outcome = screening.by_speed(true);
        const RemedyPair& first = *screening.pairs.front();
        if (remedy.compiles && speedup->ratio > 1 && first.later_start_ms) {
            tried.steps_to_pay_off = std::ceil(std::max(*first.later_start_ms, 0.0) /
                                               (stats::mean(first.base_ms) * (1 - 1 / speedup->ratio)));
        }
    }
    const Sameness sameness =
        tried.outcome == RemedyOutcome::kept
            ? sameness_of(named_in(all, screening.pairs.back()->new_), remedy.name, pairs)
            : Sameness::same;
    if (sameness != Sameness::same) {
        tried.outcome = sameness == Sameness::other ? RemedyOutcome::other_results : RemedyOutcome::unchecked;
    }
    if (tried.error) tried.outcome = RemedyOutcome::failed;
    return tried;
}

void add_choice(const JobRemedies& chosen, const RemedyPairs& pairs, double threshold, TuningReport& tuning) {
    Series before;

    for (const RemedyPair* pair : pairs) {
        if (pair->remedy || pair->new_.empty()) continue;
        if (pair->error && !pair->base_failed) tuning.failure = pair->error;
        if (pair->difference && (!tuning.difference || pair->purpose == RemedyPair::Purpose::check)) {
            tuning.difference = pair->difference;
        }
        if (pair->purpose == RemedyPair::Purpose::confirm && !pair->error) {
            before.push_back(stats::mean(pair->base_ms));
        }
    }
    tuning.pairs = before.size();
    const std::optional<Ratio> speedup = confirmed_speedup(pairs);
    if (!speedup || tuning.failure || !matters(*speedup, threshold) ||
        sameness_of(chosen, std::nullopt, pairs) != Sameness::same) {
        tuning.unconfirmed = speedup;
        return;
    }
    std::tie(tuning.speedup, tuning.low, tuning.high) =
        std::tie(speedup->ratio, *speedup->low, *speedup->high);
    tuning.before_ms = stats::median(before);
    tuning.after_ms = *tuning.before_ms / speedup->ratio;
    tuning.environment = environment_of(chosen);
    tuning.code = code_of(chosen);
}

}  // namespace

void analyse_tuning(const Record& record, Report& report) {
    Report profiled;
    analyse_profile(record, profiled);
    const auto* profile = profiled.as<ProfileResult>();
    if (profile == nullptr) return;
    report.context.machine = profiled.context.machine;
    TuningReport& tuning = report.result.emplace<TuningResult>().tuning;
    tuning.command = profile->profile.command;
    tuning.has_steps = profile->profile.steps.has_value();
    tuning.error = profile->profile.error;
    const auto* plan = record.first<TunePlan>();
    if (plan == nullptr) return;
    JobRemedies all;
    for (const JobRemedy* remedy : record.all<JobRemedy>()) all.push_back(*remedy);
    const RemedyPairs pairs = record.all<RemedyPair>();
    const auto* choice = record.first<RemedyChoice>();
    const std::vector<std::string> chosen = choice != nullptr ? choice->names : std::vector<std::string>{};
    add_choice(named_in(all, chosen), pairs, plan->threshold, tuning);
    for (const JobRemedy& remedy : all) {
        TriedRemedy& tried = tuning.tried.emplace_back(describe_remedy(remedy, all, pairs, plan->threshold));
        if (is_one_of(remedy.name, chosen)) {
            tried.kept = tuning.helps();
            const bool differs = sameness_of(named_in(all, chosen), std::nullopt, pairs) == Sameness::other;
            tried.outcome = tried.kept ? RemedyOutcome::kept
                            : differs  ? RemedyOutcome::other_results
                                       : RemedyOutcome::unconfirmed;
        } else if (tried.outcome == RemedyOutcome::kept) {
            tried.outcome = choice != nullptr ? RemedyOutcome::replaced : RemedyOutcome::unconfirmed;
        }
    }
    if (!pairs.empty() && std::ranges::all_of(pairs, &RemedyPair::base_failed)) {
        tuning.error = pairs.front()->error;
    }
}

}  // namespace backlash::analyzers
