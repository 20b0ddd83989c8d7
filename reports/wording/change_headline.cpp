// The verdicts of a comparison and of a bisection, as phrases.

#include <fmt/core.h>

#include "reports/wording/phrases.hpp"

namespace backlash::reports {
namespace {

std::string lone_change_in_words(const PassChange& change, const std::string& state) {
    const char* subject = change.pass == whole_run ? "command" : "step";
    return fmt::format("the {}{} is {}", subject, change.pacing ? "" : " of " + change.case_,
                       change.differs() ? change_in_words(change.size()) : state);
}

std::string levels_in_words(const CompareResult& compared) {
    const std::string threshold =
        compared.has_one_threshold ? percent(compared.comparison.threshold) : "the threshold";
    const bool are_steps = std::ranges::all_of(compared.changes, &PassChange::has_parts);
    Phrases parts;
    for (const Verdict verdict : {Verdict::slower, Verdict::faster, Verdict::same, Verdict::unresolved}) {
        const std::size_t passes =
            count_of(compared.changes, [&](const PassChange& change) { return change.verdict == verdict; });
        const std::string state =
            verdict == Verdict::same ? "the same within " + threshold : name_of(verdict);
        if (passes == 0) continue;
        if (const PassChange& only = compared.changes.front();
            only.pacing || (are_steps && compared.changes.size() == 1)) {
            return lone_change_in_words(only, state);
        }
        parts.push_back(parts.empty() ? fmt::format("{} {} {}", counted(passes, are_steps ? "model" : "pass"),
                                                    passes == 1 ? "is" : "are", state)
                                      : fmt::format("{} {}", passes, state));
    }
    return parts.empty() ? "nothing was compared" : listed(parts);
}

template <class Row, class Kind>
Phrases cases_with(Kind verdict, const std::vector<Row>& rows) {
    Phrases ids;
    for (const Row& row : rows) {
        if (row.verdict == verdict) ids.push_back(row.case_);
    }
    return ids;
}

Phrases decay_in_words(const CompareResult& compared) {
    Phrases claims;
    const auto add = [&](const char* claim, const Phrases& ids) {
        if (!ids.empty()) {
            claims.push_back(claim + (compared.cases.size() > 1 ? " in " + first_few(ids) : ""));
        }
    };
    add("drifts", cases_with(Verdict::slower, compared.drifts));
    add("leaks", cases_with(MemoryVerdict::more, compared.memory_changes));
    add("holds up better", cases_with(Verdict::faster, compared.drifts));
    add("leaks less", cases_with(MemoryVerdict::less, compared.memory_changes));
    return claims.empty() ? claims : Phrases{"the new side " + listed(claims)};
}

void add_doubts_of_soaks(const CompareResult& compared, Phrases& phrases) {
    const auto add_doubt = [&](const char* what, std::size_t count) {
        if (count > 0) {
            phrases.push_back(fmt::format("{} is unresolved{}", what,
                                          compared.soaks.size() > 1 ? " in " + counted(count, "case") : ""));
        }
    };
    add_doubt("drift", cases_with(Verdict::unresolved, compared.drifts).size());
    add_doubt("memory", cases_with(MemoryVerdict::unresolved, compared.memory_changes).size());
}

/// What the soaks did not find.
void add_what_held(const CompareResult& compared, const Report& report, Phrases& phrases) {
    if (compared.soaks.empty()) return;
    const std::string span =
        clock_time(std::ranges::min_element(compared.soaks, {}, &PairedSoakReport::seconds)->seconds);
    const std::size_t soaks = compared.soaks.size();
    Phrases unseen;
    if (cases_with(Verdict::same, compared.drifts).size() == soaks) unseen.emplace_back("drift");
    if (cases_with(MemoryVerdict::same, compared.memory_changes).size() == soaks) unseen.emplace_back("leak");
    if (!unseen.empty()) phrases.push_back(fmt::format("no new {} over {}", either(unseen), span));
    add_doubts_of_soaks(compared, phrases);
    for (const FindingKind kind : {FindingKind::drift, FindingKind::memory}) {
        if (count_of(report.findings,
                     [&](const Finding& one) { return one.kind == kind && one.is_shared(); }) > 0) {
            phrases.emplace_back(kind == FindingKind::drift ? "both sides drift" : "both sides leak");
        }
    }
}

void add_function(const Report& report, Phrases& phrases) {
    for (const Finding& finding : report.findings) {
        if (const auto* most = find_in<seen::MostlyIn>(finding.summary)) {
            return phrases.push_back(in_words({*most}));
        }
        if (const auto* grew = find_in<seen::FunctionGrew>(finding.summary)) {
            return phrases.push_back(in_words(grew->function.place(1)) + " has grown");
        }
    }
}

std::string whole_in_words(const BisectSearch& search) {
    const double whole = search.whole.value_or(1);
    switch (search.bisect.metric) {
        case Metric::memory:
            return fmt::format("the {} of {} a step", whole > 0 ? "leak" : "saving",
                               byte_size(std::abs(whole)));
        case Metric::drift: return "the drift of " + change_text(whole);
        default:
            if (whole >= 1) return "the slowdown of " + change_text(whole);
            return "the speed-up of " + (whole <= 0.5 ? times(1 / whole) : change_text(whole));
    }
}

std::string answer_in_words(const BisectSearch& search, const std::string& ends, bool were_ends_compared) {
    const BisectReport& bisect = search.bisect;
    const std::string whole = whole_in_words(search);
    const std::string ids = ids_in_words(bisect.suspects);
    const bool is_undecided = std::ranges::count(bisect.steps, Placing::undecided, &BisectStep::verdict) > 0;
    switch (bisect.answer) {
        case BisectAnswer::culprit:
            return fmt::format("commit {} explains {} of {}", ids, percent(*bisect.share), whole);
        case BisectAnswer::one_of:
            return fmt::format(
                "one of {} explains {} of {}; all but the last {}", ids, percent(*bisect.share), whole,
                is_undecided ? fmt::format("could not be placed; a larger {} may help",
                                           bisect.metric == Metric::time ? "--budget" : "--duration")
                             : "do not build or run");
        case BisectAnswer::spread:
            return fmt::format("no one commit explains {}: it is spread over {}{}", whole, ids,
                               search.parts == 1 ? " and others" : "");
        case BisectAnswer::unconfirmed:
            return fmt::format(
                "no commit is named for {}: the search led to {}, which a clean build did not confirm", whole,
                ids_in_words(search.unconfirmed));
        case BisectAnswer::no_regression:
            return were_ends_compared ? "no regression: between the ends, " + ends : ends;
        case BisectAnswer::unresolved: return "could not tell whether the ends differ: " + ends;
        case BisectAnswer::cut_short: break;
    }
    return "the bisection was cut short; the same command goes on from here";
}

}  // namespace

Phrases verdicts_on(const CompareResult& compared, const Report& report) {
    Phrases phrases = decay_in_words(compared);
    const bool is_of_environments =
        compared.comparison.base.has_python || compared.comparison.new_.has_python;
    phrases.push_back((is_of_environments ? "in the environments' libdnnl, " : "") +
                      levels_in_words(compared));
    if (is_of_environments) phrases.emplace_back("--commands times a script in each");
    if (compared.changes.size() == 1 && report.as<CompareResult>() != nullptr) add_function(report, phrases);
    add_what_held(compared, report, phrases);
    add_count(count_of(compared.cases, [](const CaseReport& entry) { return entry.error.has_value(); }),
              "case", "failed", phrases);
    if (const std::vector<std::string>& removed = compared.comparison.only_in_base; !removed.empty()) {
        phrases.push_back(
            fmt::format("{} {} removed", first_few(removed), removed.size() == 1 ? "was" : "were"));
    }
    if (!report.complete) phrases.emplace_back("the comparison was cut short");
    return phrases;
}

Phrases verdicts_on(const BisectResult& result, const Report& report) {
    const std::string ends = join(verdicts_on(result.ends, report), "; ");
    Phrases phrases;
    for (const BisectSearch* search : result.searches()) {
        if (const std::string answer = answer_in_words(*search, ends, !result.ends.changes.empty());
            !is_one_of(answer, phrases)) {
            phrases.push_back(answer);
        }
    }
    if (result.culprit && result.also.empty()) add_function(report, phrases);
    if (result.whole) add_doubts_of_soaks(result.ends, phrases);
    return phrases;
}

}  // namespace backlash::reports
