#include <algorithm>
#include <cmath>

#include "analyzers/analysis.hpp"
#include "analyzers/changes/bisect/search.hpp"
#include "analyzers/changes/code/code_change.hpp"
#include "analyzers/changes/soak/paired_findings.hpp"

namespace backlash::analyzers {
namespace {

/// The cases and their changes, as `compare` would give them.
CompareResult describe_ends(const ComparePlan& plan, const SearchOutcome& outcome, Report& report) {
    Record record{{plan}};
    for (const BisectSample& sample : outcome.ends) {
        if (sample.pair) {
            record.entries.emplace_back(*sample.pair);
        } else if (sample.soak) {
            record.entries.emplace_back(sample.soak->plan);
            record.entries.insert(record.entries.end(), sample.soak->stretches.begin(),
                                  sample.soak->stretches.end());
        } else {
            record.entries.emplace_back(Omission{sample.index, sample.skipped, sample.failure});
        }
    }
    analyse_comparison(record, report);
    CompareResult ends = *report.as<CompareResult>();
    for (const PassChange& pooled : outcome.pooled_drifts) {
        std::ranges::replace_if(
            ends.drifts, [&](const PassChange& first) { return first.case_ == pooled.case_; }, pooled);
        if (pooled.verdict == Verdict::unresolved) continue;
        std::erase_if(report.unresolved, [&](const Doubt& doubt) {
            return doubt.case_ == pooled.case_ && doubt.pass == pooled.pass;
        });
    }
    return ends;
}

double part_of_whole(const Contribution& part, const Effect& whole) {
    return part.confirmed ? part.confirmed->size / whole.size : 0;
}

bool is_most_of_it(const Contribution& part, const Trail& trail) {
    constexpr double most = 2.0 / 3;  // twice as much as all the other commits together
    // Where the search met no level between those of the ends, it is enough that it may be nearly all.
    constexpr double nearly_all = 0.8;
    if (!part.confirmed) return false;
    const Effect& whole = trail.lead.whole;
    const double at_most = whole.size > 0 ? part.confirmed->interval->high / whole.interval->low
                                          : part.confirmed->interval->low / whole.interval->high;
    return part_of_whole(part, whole) >= most || (trail.contributions.size() == 1 && at_most >= nearly_all);
}

void find_answer(const Trail& trail, BisectReport& bisect) {
    const auto share = [&](const Contribution& part) { return part_of_whole(part, trail.lead.whole); };
    const Contribution& largest = *std::ranges::max_element(trail.contributions, {}, share);
    if (is_most_of_it(largest, trail)) {
        bisect.answer = largest.suspects.size() == 1 ? BisectAnswer::culprit : BisectAnswer::one_of;
        bisect.suspects = largest.suspects;
        bisect.share = std::min(share(largest), 1.0);
    } else if (largest.confirmed || trail.contributions.size() > 1) {
        bisect.answer = BisectAnswer::spread;
        for (const Contribution& part : trail.contributions) {
            bisect.suspects.insert(bisect.suspects.end(), part.suspects.begin(), part.suspects.end());
            if (part.confirmed) bisect.share = std::min(bisect.share.value_or(0) + share(part), 1.0);
        }
    } else {
        bisect.answer = BisectAnswer::unconfirmed;
    }
}

BisectSearch describe_trail(const Trail& trail, const BisectReport& start) {
    const Effect& whole = trail.lead.whole;
    const auto* ratio = std::get_if<PassChange>(&whole.change);
    BisectSearch search{.bisect = start,
                        .whole = ratio != nullptr ? ratio->ratio : whole.size,
                        .parts = trail.contributions.size()};
    BisectReport& bisect = search.bisect;
    bisect.case_ = whole.case_id();
    bisect.pass = ratio != nullptr ? ratio->pass : name_of(Metric::memory);
    bisect.metric = whole.metric;
    bisect.steps = trail.steps;
    if (trail.is_complete) find_answer(trail, bisect);
    if (bisect.answer == BisectAnswer::culprit) search.culprit = bisect.suspects.front().id;
    if (bisect.answer == BisectAnswer::unconfirmed) search.unconfirmed = trail.contributions.front().suspects;
    return search;
}

/// The one that a comparison has for this effect, or else a plain one.
Finding finding_among(const std::vector<Finding>& findings, const Effect& effect) {
    if (effect.metric == Metric::time) return change_finding(std::get<PassChange>(effect.change), {}, 1);
    const bool is_drift = effect.metric == Metric::drift;
    const auto is_it = [&](const Finding& finding) {
        return finding.case_ == effect.case_id() && finding.side && !finding.is_shared() &&
               (find_in<seen::Drifted>(finding.summary) != nullptr) == is_drift;
    };
    if (const auto found = std::ranges::find_if(findings, is_it); found != findings.end()) return *found;
    const FindingKind worse = is_drift ? FindingKind::drift : FindingKind::memory;
    return {.kind = effect.size > 0 ? worse : FindingKind::improvement,
            .case_ = effect.case_id(),
            .side = effect.size > 0 ? Whose::new_ : Whose::base};
}

Finding contribution_finding(const Contribution& part, const Effect& whole, const ComparePlan& ends,
                             std::size_t cpus) {
    const Effect& own = *part.confirmed;
    const auto* ratio = std::get_if<PassChange>(&own.change);
    Finding finding;
    if (own.metric == Metric::time) {
        const Pairs pairs = part.confirmation.pairs();
        finding = change_finding(*ratio, pairs, 1);
        locate(*ratio, pairs, ends, finding);
    } else {
        finding = finding_among(
            judge_paired_soak(PairedSoakView(part.confirmation.soaks.back()), ends, cpus).findings, own);
        if (ratio != nullptr) finding.sized(ratio->size());
    }
    std::erase_if(finding.summary,
                  [](const Observation& one) { return find_in<seen::MostlyIn>({one}) == nullptr; });
    finding.summary.insert(finding.summary.begin(),
                           seen::CommitsChanged{part.suspects, own.metric, own.change,
                                                std::min(part_of_whole(part, whole), 1.0)});
    if (part.suspects.size() == 1) finding.commit = part.suspects.front().id;
    return finding;
}

void add_culprits_code(const Trail& trail, BisectResult& result) {
    for (const Contribution& part : trail.contributions) {
        if (!part.confirmed || part.confirmed->metric != Metric::time) continue;
        auto code = code_change_of(std::get<PassChange>(part.confirmed->change), part.confirmation.pairs());
        if (code) result.culprits_code.push_back(std::move(*code));
    }
}

}  // namespace

void analyse_bisection(const Record& record, Report& report) {
    const auto* ends = record.first<ComparePlan>();
    const auto* plan = record.first<BisectPlan>();
    if (ends == nullptr || plan == nullptr) return;
    const SearchOutcome outcome = search_commits(*ends, *plan, RecordedSamples(record));
    BisectResult result;
    result.ends = describe_ends(*ends, outcome, report);
    const std::vector<Finding> of_ends = std::exchange(report.findings, {});
    const BisectReport start{
        .good = plan->good.id, .bad = plan->commits.back().id, .commits = plan->commits.size()};

    std::vector<BisectSearch> searches;
    for (const Trail& trail : outcome.trails) {
        searches.push_back(describe_trail(trail, start));
        std::vector<Finding> findings;
        for (const Contribution& part : trail.contributions) {
            if (part.confirmed) {
                findings.push_back(contribution_finding(part, trail.lead.whole, *ends, cpus_in(record)));
            }
        }
        add_culprits_code(trail, result);
        if (findings.empty()) findings.push_back(finding_among(of_ends, trail.lead.whole));
        std::ranges::stable_sort(findings, std::greater(), [](const Finding& finding) {
            return std::abs(finding.lost_ms.value_or(0));
        });
        report.findings.insert(report.findings.end(), findings.begin(), findings.end());
    }
    std::ranges::copy_if(of_ends, std::back_inserter(report.findings), [](const Finding& finding) {
        return finding.kind == FindingKind::environment || finding.is_shared();
    });
    if (searches.empty()) {
        BisectReport& bisect = searches.emplace_back(BisectSearch{start}).bisect;
        if (outcome.is_complete) {
            bisect.answer =
                report.unresolved.empty() ? BisectAnswer::no_regression : BisectAnswer::unresolved;
        }
    }
    std::stable_partition(searches.begin(), searches.end(),
                          [](const BisectSearch& search) { return search.culprit.has_value(); });
    static_cast<BisectSearch&>(result) = searches.front();
    result.also.assign(searches.begin() + 1, searches.end());
    report.result = std::move(result);
}

}  // namespace backlash::analyzers
