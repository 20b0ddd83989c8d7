#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analyzers/analysis.hpp"
#include "analyzers/changes/differences.hpp"
#include "analyzers/sharding.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"

namespace backlash::analyzers {
namespace {

Doubt doubt_about(const PassChange& change, const ComparePlan& plan) {
    std::string remedy =
        change.samples < 2 ? "a single sample gets no verdict" : "more repetitions may settle it";
    if (plan.of_logs) remedy = "two logs cannot tell that from the machine's own changes";
    if (is_paired(plan)) {
        remedy = change.seconds_to_settle
                     ? fmt::format("--budget {:.0f}s should settle it", std::ceil(*change.seconds_to_settle))
                     : "it is too near the threshold to settle";
    }
    return {change.case_, change.pass,
            fmt::format("{} changed by about {}; {}", pass::in_words(change.pass), change_text(change.ratio),
                        remedy)};
}

PassReport new_side_figures(const PassChange& change, const Pairs& pairs) {
    PassReport figures{.ms = change.new_ms, .min_ms = change.new_ms};
    for (const Pair* pair : pairs) {
        if (const Turns* turns = pair->new_.side.turns.find(change.pass)) {
            figures.min_ms = std::min(figures.min_ms, turns->min_ms);
        }
        if (const PassPlan* plan = pair->new_.side.plan.find(change.pass)) figures.impl = plan->impl;
    }
    return figures;
}

/// The ends are those of all passes at once, which the table's joint confidence allows.
std::optional<Ratio> network_change(const Report& report) {
    const auto is_repeated = [](const CaseReport& entry) { return entry.repeats > 1; };
    if (std::ranges::none_of(report.cases, is_repeated)) return std::nullopt;
    double total = 0;
    Ratio sum{0, 0, 0};
    auto change = report.changes.begin();
    for (const CaseReport& entry : report.cases) {
        if (entry.passes.empty()) return std::nullopt;
        for (std::size_t pass = 0; pass < entry.passes.size(); ++pass, ++change) {
            const double ms = change->base_ms * static_cast<double>(entry.repeats);
            total += ms;
            sum.ratio += ms * change->ratio;
            sum.low = sum.low && change->low ? std::optional(*sum.low + ms * *change->low) : std::nullopt;
            sum.high =
                sum.high && change->high ? std::optional(*sum.high + ms * *change->high) : std::nullopt;
        }
    }
    return stats::scaled(sum, 1 / total);
}

std::string verdict_sentence(const Report& report, const ComparePlan& plan) {
    const auto count = [&](Verdict verdict) {
        return static_cast<std::size_t>(std::ranges::count(report.changes, verdict, &PassChange::verdict));
    };
    const bool has_one_threshold = std::ranges::none_of(
        plan.cases, [](const PlannedCase& entry) { return entry.threshold.has_value(); });
    const std::string threshold = has_one_threshold ? percent(plan.threshold) : "the threshold";
    std::vector<std::string> parts;
    for (const auto& [words, verdict] : Named<Verdict>{{"slower", Verdict::slower},
                                                       {"faster", Verdict::faster},
                                                       {"the same within " + threshold, Verdict::same},
                                                       {"unresolved", Verdict::unresolved}}) {
        if (const std::size_t passes = count(verdict); passes > 0) {
            parts.push_back(parts.empty() ? fmt::format("{} {} {}", counted(passes, "pass"),
                                                        passes == 1 ? "is" : "are", words)
                                          : fmt::format("{} {}", passes, words));
        }
    }
    std::string sentence = parts.empty() ? "Nothing was compared" : listed(parts);
    const auto failed =
        std::ranges::count_if(report.cases, [](const CaseReport& entry) { return entry.error.has_value(); });
    if (failed > 0) sentence += "; " + counted(static_cast<std::size_t>(failed), "case") + " failed";
    if (!report.complete) sentence += "; the comparison was cut short";
    return sentence + ".";
}

std::string command_for(const std::string& id, const ComparePlan& plan, const Context& context) {
    std::vector<std::string> arguments = context.arguments;
    arguments.insert(arguments.begin(), {"backlash", "compare", plan.base.label, plan.new_.label, id});
    return shell_line(arguments);
}

void compare_case(const Pairs& pairs, const ComparePlan& plan, double luck, CaseReport& result,
                  Report& report, std::vector<Finding>& verdicts) {
    for (const std::string& pass : shared_passes(*pairs.front())) {
        const PassChange& change = report.changes.emplace_back(change_of(pass, pairs, plan, luck));
        result.passes[pass] = new_side_figures(change, pairs);
        if (change.verdict == Verdict::unresolved) {
            report.unresolved.push_back(doubt_about(change, plan));
        } else if (change.verdict != Verdict::same) {
            verdicts.push_back(change_finding(change, pairs, result.repeats));
        }
        for (Finding& finding : slower_starts(change, pairs, plan)) {
            report.findings.push_back(std::move(finding));
        }
    }
}

}  // namespace

Finding change_finding(const PassChange& change, const Pairs& pairs, std::int64_t repeats) {
    return {.kind = change.verdict == Verdict::slower ? FindingKind::regression : FindingKind::improvement,
            .summary = fmt::format("{} is {}: {} against {}", pass::as_subject(change.pass),
                                   change_in_words({change.ratio, change.low, change.high}),
                                   duration(change.base_ms * change.ratio), duration(change.base_ms)),
            .case_ = change.case_,
            .pass = change.pass,
            .ratio = change.ratio,
            .low = change.low,
            .high = change.high,
            .lost_ms = change.base_ms * (change.ratio - 1) * static_cast<double>(repeats),
            .causes = pairs.empty() ? std::vector<Cause>{} : reasons_for(change, pairs)};
}

void analyse_comparison(const Record& record, Report& report) {
    const auto* plan = record.first<ComparePlan>();
    if (plan == nullptr) {
        report.summary = "Nothing was compared; the comparison was cut short.";
        return;
    }
    std::vector<Pairs> by_case(plan->cases.size());
    for (const Pair* pair : record.all<Pair>()) by_case.at(pair->index).push_back(pair);
    for (const PlannedCase& planned : plan->cases) {
        report.cases.push_back(
            {.id = planned.id, .name = planned.name, .repeats = planned.repeats, .skipped = planned.skipped});
    }
    for (const Omission* omission : record.all<Omission>()) {
        report.cases.at(omission->index).skipped = omission->skipped;
        report.cases.at(omission->index).error = omission->error;
    }

    // The sides' own debug builds are among the differences.
    std::erase_if(report.findings, [](const Finding& finding) {
        return !finding.causes.empty() && finding.causes.front().cause == Suspect::debug_build;
    });
    for (Finding& finding : setting_differences(*plan)) report.findings.push_back(std::move(finding));
    const double luck = plan->of_logs ? luck_between_logs(record.all<Pair>()) : 1;
    if (plan->of_logs) {
        report.findings.push_back(
            {.summary =
                 fmt::format("each side is one run, so the intervals allow for {} of luck", times(luck)),
             .advice = "for smaller changes, write the problems out with explain --emit-suite, and compare "
                       "the two libraries on that"});
    }

    std::vector<Finding> verdicts;
    for (std::size_t index = 0; index < by_case.size(); ++index) {
        CaseReport& result = report.cases[index];
        if (result.error || result.skipped) continue;
        if (by_case[index].empty()) {
            result.skipped = "the comparison ended before it";
        } else {
            compare_case(by_case[index], *plan, luck, result, report, verdicts);
        }
    }
    assign_cases(record, report);
    std::ranges::stable_sort(verdicts, {}, [](const Finding& finding) {
        return std::pair(finding.kind, -std::abs(*finding.lost_ms));
    });
    if (const auto* context = record.first<Context>()) {
        for (Finding& finding : verdicts) finding.reproduce = {command_for(*finding.case_, *plan, *context)};
    }
    report.findings.insert(report.findings.begin(), verdicts.begin(), verdicts.end());
    report.comparison = {plan->base,
                         plan->new_,
                         plan->threshold,
                         is_paired(*plan),
                         plan->only_in_base,
                         plan->only_in_new,
                         is_of_one_piece(record) ? network_change(report) : std::nullopt};
    report.summary = verdict_sentence(report, *plan);
}

}  // namespace backlash::analyzers
