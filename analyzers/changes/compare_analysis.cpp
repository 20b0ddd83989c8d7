#include <algorithm>
#include <cmath>

#include "analyzers/analysis.hpp"
#include "analyzers/changes/differences.hpp"
#include "analyzers/changes/unpaired.hpp"
#include "analyzers/sharding.hpp"
#include "base/masking.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

Doubt doubt_about(const PassChange& change, const ComparePlan& plan) {
    using From = seen::Unsettled::From;
    const From unpaired = plan.of_logs ? From::logs : From::saved_results;
    return {change.case_, change.pass, {seen::Unsettled{change, is_paired(plan) ? From::pairs : unpaired}}};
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
std::optional<Ratio> network_change(const CompareResult& result) {
    const auto is_repeated = [](const CaseReport& entry) { return entry.repeats > 1; };
    if (std::ranges::none_of(result.cases, is_repeated)) return std::nullopt;
    double total = 0;
    Ratio sum{0, 0, 0};
    auto change = result.changes.begin();
    for (const CaseReport& entry : result.cases) {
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

std::string command_for(const std::string& id, const ComparePlan& plan, const Context& context) {
    std::vector<std::string> arguments = context.arguments;
    arguments.insert(arguments.begin(), {"backlash", "compare", plan.base.label, plan.new_.label, id});
    return line_to_paste(arguments);
}

void compare_case(const Pairs& pairs, const ComparePlan& plan, const Allowance& luck, CaseReport& result,
                  std::vector<PassChange>& changes, Report& report, std::vector<Finding>& verdicts) {
    for (const std::string& pass : shared_passes(*pairs.front())) {
        const PassChange& change = changes.emplace_back(change_of(pass, pairs, plan, luck));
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

void note_saved_sides(const Record& record, const ComparePlan& plan, Report& report) {
    const auto has_steps = [](const Pair* pair) { return pair->base.side.turns.contains(timed::step); };
    if (plan.of_logs && std::ranges::any_of(record.all<Pair>(), has_steps)) {
        report.findings.push_back({.summary = {seen::TwoRuns{}}});
    }
    std::vector<seen::HowRead> notes;
    for (const Source* source : record.all<Source>()) {
        if (notes.empty() || notes.back().readings != source->readings) {
            notes.push_back({{}, source->readings});
        }
        notes.back().files.push_back(source->name);
    }
    for (const seen::HowRead& note : notes) report.findings.push_back({.summary = {note}});
}

}  // namespace

Finding change_finding(const PassChange& change, const Pairs& pairs, std::int64_t repeats) {
    return Finding{.kind = change.ratio > 1 ? FindingKind::regression : FindingKind::improvement,
                   .summary = {seen::Changed{change}},
                   .case_ = change.case_,
                   .pass = change.pass,
                   .lost_ms = change.base_ms * (change.ratio - 1) * static_cast<double>(repeats),
                   .causes = pairs.empty() ? std::vector<Cause>{} : reasons_for(change, pairs)}
        .sized(change.size());
}

void analyse_comparison(const Record& record, Report& report) {
    const auto* plan = record.first<ComparePlan>();
    if (plan == nullptr) return;
    CompareResult& compared = report.result.emplace<CompareResult>();
    std::vector<Pairs> by_case(plan->cases.size());
    for (const Pair* pair : record.all<Pair>()) by_case.at(pair->index).push_back(pair);
    for (const PlannedCase& planned : plan->cases) {
        compared.cases.push_back(
            {.id = planned.id, .name = planned.name, .repeats = planned.repeats, .skipped = planned.skipped});
    }
    for (const Omission* omission : record.all<Omission>()) {
        compared.cases.at(omission->index).skipped = omission->skipped;
        compared.cases.at(omission->index).error = omission->error;
    }

    // The sides' own debug builds are among the differences.
    std::erase_if(report.findings, [](const Finding& finding) {
        return find_in<seen::DebugBuild>(finding.summary) != nullptr;
    });
    for (Finding& finding : setting_differences(*plan)) report.findings.push_back(std::move(finding));
    const auto luck = plan->of_logs ? luck_between_logs(record.all<Pair>()) : std::nullopt;
    if (luck) report.findings.push_back({.summary = {seen::Luck{*luck}}});
    const Allowance allowance{luck.value_or(1), is_paired(*plan) ? 1 : scatter_of(record.all<Pair>())};
    note_saved_sides(record, *plan, report);

    std::vector<Finding> verdicts;
    std::vector<std::string> unchecked;
    for (std::size_t index = 0; index < by_case.size(); ++index) {
        CaseReport& result = compared.cases[index];
        if (result.error || result.skipped) continue;
        if (by_case[index].empty()) {
            result.skipped = "the comparison ended before it";
        } else {
            compare_case(by_case[index], *plan, allowance, result, compared.changes, report, verdicts);
            if (!by_case[index].front()->difference) unchecked.push_back(result.id);
        }
    }
    assign_cases(record, report, compared.cases);
    std::ranges::stable_sort(verdicts, {}, [](const Finding& finding) {
        return std::pair(finding.kind, -std::abs(*finding.lost_ms));
    });
    if (const auto* context = record.first<Context>()) {
        for (Finding& finding : verdicts) finding.reproduce = {command_for(*finding.case_, *plan, *context)};
    }
    report.findings.insert(report.findings.begin(), verdicts.begin(), verdicts.end());
    compared.comparison = {plan->base,
                           plan->new_,
                           plan->threshold,
                           is_paired(*plan),
                           plan->only_in_base,
                           plan->only_in_new,
                           is_of_one_piece(record) ? network_change(compared) : std::nullopt,
                           unchecked};
    compared.has_one_threshold = std::ranges::none_of(
        plan->cases, [](const PlannedCase& entry) { return entry.threshold.has_value(); });
}

}  // namespace backlash::analyzers
