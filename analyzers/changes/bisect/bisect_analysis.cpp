#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analyzers/analysis.hpp"
#include "analyzers/changes/bisect/search.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"

namespace backlash::analyzers {
namespace {

/// The cases and their changes, as `compare` would give them.
void describe_ends(const ComparePlan& plan, const std::vector<BisectSample>& samples, Report& report) {
    Record record{{plan}};
    for (const BisectSample& sample : samples) {
        if (sample.pair) {
            record.entries.emplace_back(*sample.pair);
        } else {
            record.entries.emplace_back(Omission{sample.index, sample.skipped, sample.failure});
        }
    }
    analyse_comparison(record, report);
    std::erase_if(report.findings,
                  [](const Finding& finding) { return finding.kind != FindingKind::environment; });
}

double part_of_whole(const Contribution& part, const PassChange& whole) {
    return part.confirmed ? std::log(part.confirmed->ratio) / std::log(whole.ratio) : 0;
}

bool is_most_of_it(const Contribution& part, const SearchOutcome& outcome) {
    constexpr double most = 2.0 / 3;  // twice as much as all the other commits together
    // Where the search met no level between those of the ends, it is enough that it may be nearly all.
    constexpr double nearly_all = 0.8;
    if (!part.confirmed) return false;
    const PassChange& whole = *outcome.chosen;
    const double at_most = whole.ratio > 1 ? std::log(*part.confirmed->high) / std::log(*whole.low)
                                           : std::log(*part.confirmed->low) / std::log(*whole.high);
    return part_of_whole(part, whole) >= most || (outcome.contributions.size() == 1 && at_most >= nearly_all);
}

void find_answer(const SearchOutcome& outcome, bool are_ends_unresolved, BisectReport& bisect) {
    if (!outcome.is_complete) return;
    if (!outcome.chosen) {
        bisect.answer = are_ends_unresolved ? BisectAnswer::unresolved : BisectAnswer::no_regression;
        return;
    }
    const auto share = [&](const Contribution& part) { return part_of_whole(part, *outcome.chosen); };
    const Contribution largest = std::ranges::max(outcome.contributions, {}, share);
    if (is_most_of_it(largest, outcome)) {
        bisect.answer = largest.suspects.size() == 1 ? BisectAnswer::culprit : BisectAnswer::one_of;
        bisect.suspects = largest.suspects;
        bisect.share = std::min(share(largest), 1.0);
    } else if (largest.confirmed || outcome.contributions.size() > 1) {
        bisect.answer = BisectAnswer::spread;
        for (const Contribution& part : outcome.contributions) {
            bisect.suspects.insert(bisect.suspects.end(), part.suspects.begin(), part.suspects.end());
            if (part.confirmed) bisect.share = std::min(bisect.share.value_or(0) + share(part), 1.0);
        }
    } else {
        bisect.answer = BisectAnswer::unconfirmed;
    }
}

std::string ids_in_words(const std::vector<Commit>& commits) {
    constexpr std::size_t most_named = 4;
    if (commits.size() > most_named) {
        return fmt::format("{} from {} to {}", counted(commits.size(), "commit"),
                           short_id(commits.front().id), short_id(commits.back().id));
    }
    std::vector<std::string> ids;
    ids.reserve(commits.size());
    for (const Commit& commit : commits) ids.push_back(short_id(commit.id));
    return listed(ids);
}

Finding contribution_finding(const Contribution& part, const PassChange& whole) {
    const PassChange& change = *part.confirmed;
    const bool is_one = part.suspects.size() == 1;
    const Commit& last = part.suspects.back();
    return {.kind = change.ratio > 1 ? FindingKind::regression : FindingKind::improvement,
            .summary = fmt::format("{} makes {} {} than {}, which is {} of the change between the ends",
                                   is_one ? fmt::format("{} ({})", short_id(last.id), last.subject)
                                          : "one of " + ids_in_words(part.suspects),
                                   pass::as_subject(change.pass),
                                   change_in_words({change.ratio, change.low, change.high}),
                                   is_one ? "its parent" : "the last good commit",
                                   percent(std::min(part_of_whole(part, whole), 1.0))),
            .case_ = change.case_,
            .pass = change.pass,
            .commit = is_one ? std::optional(last.id) : std::nullopt,
            .ratio = change.ratio,
            .low = change.low,
            .high = change.high,
            .lost_ms = change.base_ms * (change.ratio - 1),
            .causes = part.causes};
}

std::string answer_in_words(const BisectReport& bisect, const SearchOutcome& outcome, const Report& report) {
    const std::string change = outcome.chosen && outcome.chosen->ratio < 1 ? "speed-up" : "slowdown";
    const std::string whole =
        outcome.chosen ? fmt::format("the {} of {}", change, change_text(outcome.chosen->ratio)) : "";
    const auto is_undecided = [](const BisectStep& step) { return step.verdict == Placing::undecided; };
    switch (bisect.answer) {
        case BisectAnswer::culprit:
            return fmt::format("Commit {} explains {} of {}.", ids_in_words(bisect.suspects),
                               percent(*bisect.share), whole);
        case BisectAnswer::one_of:
            return fmt::format("One of {} explains {} of {}; all but the last {}.",
                               ids_in_words(bisect.suspects), percent(*bisect.share), whole,
                               std::ranges::any_of(bisect.steps, is_undecided)
                                   ? "could not be placed; a larger --budget may help"
                                   : "do not build or run");
        case BisectAnswer::spread:
            return fmt::format("No one commit explains {}: it is spread over {}{}.", whole,
                               ids_in_words(bisect.suspects),
                               outcome.contributions.size() == 1 ? " and others" : "");
        case BisectAnswer::unconfirmed:
            return fmt::format(
                "No commit is named for {}: the search led to {}, which a clean build did not confirm. "
                "If the build misses dependencies, give --clean-builds.",
                whole, ids_in_words(outcome.contributions.front().suspects));
        case BisectAnswer::no_regression:
            return report.changes.empty() ? report.summary
                                          : "No regression: between the ends, " + report.summary;
        case BisectAnswer::unresolved: return "Could not tell whether the ends differ: " + report.summary;
        case BisectAnswer::cut_short: break;
    }
    return "The bisection was cut short; the same command goes on from here.";
}

}  // namespace

void analyse_bisection(const Record& record, Report& report) {
    const auto* ends = record.first<ComparePlan>();
    const auto* plan = record.first<BisectPlan>();
    if (ends == nullptr || plan == nullptr) {
        report.summary = "Nothing was compared; the bisection was cut short.";
        return;
    }
    const SearchOutcome outcome = search_commits(*ends, *plan, RecordedSamples(record));
    describe_ends(*ends, outcome.ends, report);

    BisectReport bisect{.good = plan->good.id,
                        .bad = plan->commits.at(plan->commits.size() - 1).id,
                        .commits = plan->commits.size(),
                        .steps = outcome.steps};
    find_answer(outcome, !report.unresolved.empty(), bisect);
    report.summary = answer_in_words(bisect, outcome, report);
    if (bisect.answer == BisectAnswer::culprit) report.culprit = bisect.suspects.front().id;
    if (const auto& whole = outcome.chosen) {
        bisect.case_ = whole->case_;
        bisect.pass = whole->pass;
        std::vector<Finding> findings;
        for (const Contribution& part : outcome.contributions) {
            if (part.confirmed) findings.push_back(contribution_finding(part, *whole));
        }
        if (findings.empty()) findings.push_back(change_finding(*whole, {}, 1));
        std::ranges::stable_sort(findings, std::greater(),
                                 [](const Finding& finding) { return std::abs(*finding.lost_ms); });
        report.findings.insert(report.findings.begin(), findings.begin(), findings.end());
    }
    report.bisect = std::move(bisect);
}

}  // namespace backlash::analyzers
