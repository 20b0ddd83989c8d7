#include <algorithm>
#include <cmath>
#include <span>

#include "analyzers/analysis.hpp"
#include "analyzers/blame.hpp"
#include "analyzers/changes/change_causes.hpp"
#include "analyzers/changes/code/code_change.hpp"
#include "analyzers/changes/differences.hpp"
#include "analyzers/changes/jobs.hpp"
#include "analyzers/changes/memory_change.hpp"
#include "analyzers/changes/parts.hpp"
#include "analyzers/changes/soak/paired_findings.hpp"
#include "analyzers/changes/unpaired.hpp"
#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/machine/environment.hpp"
#include "analyzers/sharding.hpp"
#include "base/masking.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

Doubt doubt_about(const PassChange& change, const ComparePlan& plan, bool was_contended) {
    using From = seen::Unsettled::From;
    const From unpaired = plan.of_logs ? From::logs : From::saved_results;
    const From paired = was_contended ? From::contended_pairs : From::pairs;
    return {change.case_, change.pass, {seen::Unsettled{change, is_paired(plan) ? paired : unpaired}}};
}

/// The mean share of the time for which threads waited for a CPU, if that is more than taking turns explains.
std::optional<double> contention_in(const Pairs& pairs) {
    constexpr double most_by_turns = 0.15;
    constexpr std::size_t fewest_pairs = 3;
    Series shares;
    for (const Pair* pair : pairs) {
        if (pair->waiting) shares.push_back(*pair->waiting);
    }
    return shares.size() >= fewest_pairs && stats::mean(shares) > most_by_turns
               ? std::optional(stats::mean(shares))
               : std::nullopt;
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
    // Those of commands hold the sides already.
    if (plan.base.kind != SideKind::command) {
        arguments.insert(arguments.begin(), {plan.base.label, plan.new_.label, id});
    }
    arguments.insert(arguments.begin(), {"backlash", "compare"});
    return context.variables_to_paste() + line_to_paste(arguments);
}

/// What the cases come to. `verdicts` are the findings that can be measured again by themselves.
struct CaseJudge {
    const ComparePlan& plan;
    Allowance luck;
    CompareResult& compared;
    Report& report;
    std::vector<const ChangeTrial*> trials;
    std::vector<Finding> verdicts;

    void add_levels(const Pairs& pairs, CaseReport& result) {
        for (const std::string& pass : shared_passes(*pairs.front())) {
            PassChange& change = compared.changes.emplace_back(change_of(pass, pairs, plan, luck));
            // What the pairs scatter now says nothing of a quiet machine.
            if (compared.comparison.contention) change.seconds_to_settle.reset();
            result.passes[pass] = new_side_figures(change, pairs);
            if (change.verdict == Verdict::unresolved) {
                report.unresolved.push_back(
                    doubt_about(change, plan, compared.comparison.contention.has_value()));
            }
            if (change.differs()) {
                Finding& finding = verdicts.emplace_back(change_finding(change, pairs, result.repeats));
                locate(change, pairs, plan, finding);
                std::vector<const ChangeTrial*> own = trials;
                std::erase_if(own,
                              [&](const ChangeTrial* trial) { return trial->index != pairs.front()->index; });
                explain_change(change, pairs, own, finding);
            }
            if (auto code = code_change_of(change, pairs)) {
                for (Finding& finding : grown_functions(change, *code)) add(std::move(finding));
                compared.code_changes.push_back(std::move(*code));
            }
            if (const auto startup = startup_change(change, pairs, plan)) compared.parts.push_back(*startup);
            if (const auto split = split_of(change, pairs, plan)) {
                add(split->widening(false));
                compared.parts.insert(compared.parts.end(), split->rows.begin(), split->rows.end());
            }
            for (Finding& finding : slower_starts(change, pairs, plan)) add(std::move(finding));
        }
        add(other_losses(pairs));
        if (plan.duration_ms) add_widenings(std::span(compared.changes).last(result.passes.size()));
    }

    void add_widenings(std::span<const PassChange> passes) {
        const auto phase = [](const PassChange& change) { return phase_of(change.pass); };
        const auto forward = std::ranges::find(passes, Phase::forward, phase);
        for (const PassChange& change : passes) {
            if (forward != passes.end() && phase(change) == Phase::backward) {
                add(widening_between(*forward, change, false));
            }
        }
    }

    /// The case has that of the pass which says most. What grows on both sides so early may well stop.
    void add_memory(const Pairs& pairs, const CaseReport& result) {
        std::optional<MemoryChange> most;
        for (const std::string& pass : result.passes.names()) {
            std::optional<MemoryChange> change = memory_change_of(pass, pairs);
            if (!change) continue;
            change->case_ = result.id;
            if (change->verdict == MemoryVerdict::unresolved) {
                report.unresolved.push_back(
                    {result.id, name_of(Metric::memory), {seen::MemoryChanged{*change}}});
            } else if (change->verdict != MemoryVerdict::same) {
                add(finding_for(*change));
            }
            if (!most || says_more(*change, *most)) most = change;
        }
        if (!result.passes.empty()) most = with_peaks(most, compared.changes.back(), pairs);
        if (!most) return;
        if (pairs.front()->pacing && most->verdict != MemoryVerdict::more) add(higher_peak(*most));
        compared.memory_changes.push_back(*most);
    }

    void add_soak(JudgedSoak soak) {
        compared.soaks.push_back(std::move(soak.report));
        compared.drifts.push_back(soak.drift);
        if (soak.memory) compared.memory_changes.push_back(*soak.memory);
        for (Finding& finding : soak.findings) add(std::move(finding));
        report.unresolved.insert(report.unresolved.end(), soak.doubts.begin(), soak.doubts.end());
    }

    void add(std::optional<Finding> finding) {
        if (!finding) return;
        const bool is_verdict = finding->side && !finding->is_shared();
        (is_verdict ? verdicts : report.findings).push_back(std::move(*finding));
    }
};

std::vector<CaseReport> planned_cases(const Record& record, const ComparePlan& plan) {
    std::vector<CaseReport> cases;
    cases.reserve(plan.cases.size());
    for (const PlannedCase& planned : plan.cases) {
        cases.push_back(
            {.id = planned.id, .name = planned.name, .repeats = planned.repeats, .skipped = planned.skipped});
    }
    for (const Omission* omission : record.all<Omission>()) {
        cases.at(omission->index).skipped = omission->skipped;
        cases.at(omission->index).error = omission->error;
    }
    return cases;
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
                   .lost_ms = change.lost_ms() * static_cast<double>(repeats),
                   .causes = pairs.empty() ? std::vector<Cause>{} : reasons_for(change, pairs)}
        .sized(change.size());
}

void analyse_comparison(const Record& record, Report& report) {
    const auto* plan = record.first<ComparePlan>();
    if (plan == nullptr) return;
    CompareResult& compared = report.result.emplace<CompareResult>();
    std::vector<Pairs> by_case(plan->cases.size());
    for (const Pair* pair : record.all<Pair>()) by_case.at(pair->index).push_back(pair);
    compared.cases = planned_cases(record, *plan);

    // The sides' own debug builds are among the differences.
    std::erase_if(report.findings, [](const Finding& finding) {
        return find_in<seen::DebugBuild>(finding.summary) != nullptr;
    });
    for (Finding& finding : setting_differences(*plan)) report.findings.push_back(std::move(finding));
    const auto luck = plan->of_logs ? luck_between_logs(record.all<Pair>()) : std::nullopt;
    if (luck) report.findings.push_back({.summary = {seen::Luck{*luck}}});
    const Allowance allowance{luck.value_or(1), is_paired(*plan) ? 1 : scatter_of(record.all<Pair>())};
    note_saved_sides(record, *plan, report);

    const std::optional<double> contention = compared.comparison.contention =
        contention_in(record.all<Pair>());
    if (contention) report.findings.push_back(note_on(causes::contention.name, seen::Contended{*contention}));

    CaseJudge judge{*plan, allowance, compared, report, record.all<ChangeTrial>()};
    const std::map<std::size_t, PairedSoakView> soaks = paired_soaks_in(record);
    std::vector<std::string> unchecked;
    for (std::size_t index = 0; index < by_case.size(); ++index) {
        CaseReport& result = compared.cases[index];
        const auto soak = soaks.find(index);
        // What a soak showed before a side died still holds, and may be why.
        if ((result.error && soak == soaks.end()) || result.skipped) continue;
        if (by_case[index].empty()) {
            result.skipped = "the comparison ended before it";
            continue;
        }
        judge.add_levels(by_case[index], result);
        if (soak != soaks.end()) {
            judge.add_soak(judge_paired_soak(soak->second, *plan, cpus_in(record)));
        } else if (!plan->duration_ms) {
            judge.add_memory(by_case[index], result);
        }
        if (!by_case[index].front()->difference && !have_losses(*by_case[index].front())) {
            unchecked.push_back(result.id);
        }
    }
    assign_cases(record, report, compared.cases);
    std::vector<Finding>& verdicts = judge.verdicts;
    std::ranges::stable_sort(verdicts, {}, [](const Finding& finding) {
        return std::tuple(finding.kind == FindingKind::improvement, finding.kind,
                          -std::abs(finding.lost_ms.value_or(0)));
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
                           unchecked,
                           plan->duration_ms,
                           contention};
    note_emulation(compared.cases, report);
    compared.has_one_threshold = std::ranges::none_of(
        plan->cases, [](const PlannedCase& entry) { return entry.threshold.has_value(); });
}

}  // namespace backlash::analyzers
