#include <algorithm>
#include <cmath>

#include "analyzers/analysis.hpp"
#include "analyzers/changes/bisect/search.hpp"

namespace backlash::analyzers {
namespace {

/// The cases and their changes, as `compare` would give them.
CompareResult describe_ends(const ComparePlan& plan, const std::vector<BisectSample>& samples,
                            Report& report) {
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
    return *report.as<CompareResult>();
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

Finding contribution_finding(const Contribution& part, const PassChange& whole) {
    Finding finding = change_finding(*part.confirmed, {}, 1);
    finding.summary = {
        seen::CommitsChanged{part.suspects, *part.confirmed, std::min(part_of_whole(part, whole), 1.0)}};
    if (part.suspects.size() == 1) finding.commit = part.suspects.front().id;
    finding.causes = part.causes;
    return finding;
}

}  // namespace

void analyse_bisection(const Record& record, Report& report) {
    const auto* ends = record.first<ComparePlan>();
    const auto* plan = record.first<BisectPlan>();
    if (ends == nullptr || plan == nullptr) return;
    const SearchOutcome outcome = search_commits(*ends, *plan, RecordedSamples(record));
    BisectResult result{.ends = describe_ends(*ends, outcome.ends, report),
                        .bisect = {.good = plan->good.id,
                                   .bad = plan->commits.back().id,
                                   .commits = plan->commits.size(),
                                   .steps = outcome.steps},
                        .parts = outcome.contributions.size()};
    BisectReport& bisect = result.bisect;
    find_answer(outcome, !report.unresolved.empty(), bisect);
    if (bisect.answer == BisectAnswer::culprit) result.culprit = bisect.suspects.front().id;
    if (bisect.answer == BisectAnswer::unconfirmed) {
        result.unconfirmed = outcome.contributions.front().suspects;
    }
    if (const auto& whole = outcome.chosen) {
        result.whole_ratio = whole->ratio;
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
    report.result = std::move(result);
}

}  // namespace backlash::analyzers
