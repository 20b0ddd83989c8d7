#include "experiments/compare/comparison.hpp"

#include <fmt/core.h>

#include <cmath>
#include <list>
#include <map>

#include "analyzers/changes/differences.hpp"
#include "base/figures.hpp"
#include "base/fingerprint.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "cases/thresholds.hpp"
#include "experiments/case_walk.hpp"
#include "experiments/compare/case_pairs.hpp"
#include "experiments/soak/paired_soak.hpp"
#include "probes/machine/placement.hpp"
#include "probes/machine/system.hpp"
#include "probes/process/installation.hpp"
#include "records/samples/shards.hpp"

namespace backlash::experiments {
namespace {

std::vector<std::string> passes_of(const PassesByCase& side, const std::string& id) {
    if (const auto* own = side.find(id)) return *own;
    if (side.empty() && is_model(id)) return {timed::step};
    const std::optional<Case> layer = side.empty() ? try_parse_case(id) : std::nullopt;
    return layer ? layer->passes.names() : std::vector<std::string>{};
}

std::vector<PlannedCase> wanted_cases(const PassesByCase& base, const PassesByCase& changed,
                                      readers::CaseSelection selection) {
    if (base.empty() && changed.empty()) {
        return readers::select_cases_and_models(selection, probes::installation::suites());
    }
    // These sides name their own cases, which need not be descriptors.
    std::vector<PlannedCase> cases;
    for (const std::string& id : std::exchange(selection.cases, {})) {
        if (passes_of(base, id).empty() && passes_of(changed, id).empty()) {
            if (is_model(id)) {
                throw InputError(
                    "the model {} runs on a oneDNN library, and these sides have cases of their own; "
                    "leave it out to compare those",
                    id);
            }
            throw InputError("neither side has the case '{}'; leave it out to compare all that they share",
                             id);
        }
        cases.push_back({.id = id});
    }
    if (!selection.suites.empty()) {
        for (PlannedCase& entry : readers::select_cases(
                 {.suites = selection.suites, .driver = selection.driver}, probes::installation::suites())) {
            cases.push_back(std::move(entry));
        }
    } else if (cases.empty()) {
        for (const std::string& id : base.names()) cases.push_back({.id = id});
        for (const std::string& id : changed.names()) {
            if (!base.contains(id)) cases.push_back({.id = id});
        }
    }
    readers::apply_filter(cases, selection.filter);
    return cases;
}

void soak_case(const PairSource& source, const ComparePlan& plan, const CasePairs& paired,
               const CompareSettings& settings, Recorder& recorder, Progress& progress) {
    const PairedSoakRequest request{
        .index = paired.index(),
        .passes = passes_of_both(source.base.cases, source.new_.cases, plan.cases[paired.index()].id),
        .ms = plan.duration_ms.value(),
        .stops_early = settings.seeks_a_verdict,
        .is_known_slower = paired.is_slower(),
        .has_experiments = settings.seeks_a_verdict};
    soak_pair(
        source, plan, request, [&](const Entry& entry) { recorder.add(entry); }, progress);
}

/// What cases left of their budgets goes to the verdicts that are open, the nearest first, and then to the
/// sizes of what was found.
void spend_what_is_left(std::list<CasePairs>& unfinished, double left_ms, double budget_ms,
                        Recorder& recorder, Progress& progress) {
    constexpr double most_further_budgets = 3;  // for one case
    const auto go_on = [&](CasePairs& one, auto how, double ms) {
        const double before_ms = one.spent_ms();
        bool has_failed = true;
        walk_cases({one.index()}, recorder, [&](std::size_t /*place*/) {
            (one.*how)(std::min(ms, left_ms), recorder, progress);
            has_failed = false;
        });
        left_ms -= one.spent_ms() - before_ms;
        return has_failed;
    };
    std::map<std::size_t, double> ms_to_settle;
    for (const CasePairs& one : unfinished) ms_to_settle[one.index()] = one.ms_to_settle().value_or(HUGE_VAL);
    unfinished.sort([&](const CasePairs& one, const CasePairs& other) {
        return ms_to_settle[one.index()] < ms_to_settle[other.index()];
    });
    unfinished.remove_if(
        [&](CasePairs& one) { return go_on(one, &CasePairs::settle, most_further_budgets * budget_ms); });
    for (CasePairs& one : unfinished) go_on(one, &CasePairs::narrow, budget_ms);
}

void compare_cases(const PairSource& source, const ComparePlan& plan, const CompareSettings& settings,
                   Recorder& recorder, Progress& progress) {
    Context context = source.new_.context;
    context.arguments.insert(context.arguments.end(), settings.flags.begin(), settings.flags.end());
    recorder.add(context);
    recorder.add(plan);
    const std::vector<std::size_t> indices = cases_left(recorder.record());
    const Stopwatch watch;
    CompareSettings own = settings;
    int slower_cases = 0;
    std::list<CasePairs> unfinished;
    double left_ms = 0;
    walk_cases(indices, recorder, [&](std::size_t place) {
        // Until a case is done, the budget is all that is known.
        const double seconds_each = place == 0 ? (settings.budget_ms + plan.duration_ms.value_or(0)) / 1000
                                               : watch.seconds() / static_cast<double>(place);
        progress.advance(place, indices.size(), seconds_each * static_cast<double>(indices.size() - place));
        // Each takes seconds, and the first few tell the story of a long table.
        constexpr int most_cases_profiled = 3;
        own.seeks_places = settings.seeks_places && slower_cases < most_cases_profiled;
        CasePairs paired(source, plan, indices[place], own);
        paired.measure(recorder, progress);
        slower_cases += paired.is_slower() ? 1 : 0;
        left_ms += settings.budget_ms - paired.spent_ms();
        if (plan.duration_ms) return soak_case(source, plan, paired, own, recorder, progress);
        if (!source.of_commands && (paired.ms_to_settle() || paired.has_vague_size())) {
            unfinished.push_back(std::move(paired));
        }
    });
    spend_what_is_left(unfinished, left_ms, settings.budget_ms, recorder, progress);
}

}  // namespace

std::vector<std::string> passes_of_both(const PassesByCase& base, const PassesByCase& changed,
                                        const std::string& id) {
    std::vector<std::string> passes = passes_of(base, id);
    std::erase_if(passes, [theirs = passes_of(changed, id)](const std::string& pass) {
        return !is_one_of(pass, theirs);
    });
    return passes;
}

void choose_cases(ComparePlan& plan, const PassesByCase& base, const PassesByCase& changed,
                  const CompareSettings& settings) {
    const auto note_unshared = [](const std::string& id, const PassesByCase& side, const PassesByCase& other,
                                  std::vector<std::string>& list) {
        const std::vector<std::string> theirs = passes_of(other, id);
        if (theirs.empty() && !passes_of(side, id).empty()) list.push_back(id);
        for (const std::string& pass : theirs.empty() ? theirs : passes_of(side, id)) {
            if (!is_one_of(pass, theirs)) list.push_back(fmt::format("{} ({})", id, pass));
        }
    };
    plan.threshold = settings.threshold;
    for (PlannedCase& entry : wanted_cases(base, changed, settings.selection)) {
        entry.threshold = threshold_for(settings.case_thresholds, entry.id, entry.name.value_or(""));
        const std::size_t shared = passes_of_both(base, changed, entry.id).size();
        if (shared > 0 || entry.skipped) plan.cases.push_back(entry);
        plan.passes += shared;
        note_unshared(entry.id, base, changed, plan.only_in_base);
        note_unshared(entry.id, changed, base, plan.only_in_new);
    }
    if (plan.passes > 0) return;
    const auto example = [](const std::vector<std::string>& ids) {
        return ids.empty() ? "none of those asked for" : "'" + ids.front() + "'";
    };
    throw InputError("the sides share no case: {} has {}, and {} has {}", plan.base.label,
                     example(plan.only_in_base), plan.new_.label, example(plan.only_in_new));
}

ComparePlan plan_in(const PairSource& source, CompareSettings settings, Progress& progress) {
    if (settings.duration_ms && source.of_commands && !source.base.can_soak()) {
        throw InputError(
            "--duration needs two jobs at a time, whose steps are PyTorch's or end with "
            "access(\"backlash:step\", 0)");
    }
    if (settings.duration_ms && !source.base.can_soak()) {
        throw InputError(
            "--duration needs sides that stay alive, and a Google Benchmark program ends after each run; "
            "make it a worker, or leave out --duration");
    }
    readers::CaseSelection& selection = settings.selection;
    if (source.base.cases.empty() && source.new_.cases.empty() && selection.cases.empty() &&
        selection.suites.empty()) {
        progress.note("No case was given, so the demo suite is compared.");
        selection.suites = {"demo"};
    }
    if (settings.keeps_usual_cases && !(source.base.cases.empty() && source.new_.cases.empty())) {
        selection = {.filter = selection.filter};
    }
    ComparePlan plan{.base = source.base.info,
                     .new_ = source.new_.info,
                     .changed_settings = settings.changed_settings,
                     .has_long_pairs = true,
                     .has_profiles = true,
                     .duration_ms = settings.duration_ms};
    choose_cases(plan, source.base.cases, source.new_.cases, settings);
    for (const Finding& finding : analyzers::setting_differences(plan)) progress.warn(finding);
    return plan;
}

Comparison prepare_comparison(const ResolvedSide& base, const ResolvedSide& changed,
                              const CompareSettings& settings, Progress& progress) {
    if (base.info.kind == SideKind::saved && changed.info.kind == SideKind::saved) {
        if (settings.duration_ms) {
            throw InputError(
                "--duration needs sides that stay alive, and saved results do not run; leave it out, "
                "or give libraries, workers or revisions");
        }
        return prepare_saved_comparison(base, changed, settings);
    }
    check_is_no_program(base);
    check_is_no_program(changed);
    if (base.job) progress.activity("starting both commands");
    const PairSource source = open_pair_source(base, changed, settings.testbed);
    return
        [source, plan = plan_in(source, settings, progress), settings](Recorder& recorder, Progress& shown) {
            compare_cases(source, plan, settings, recorder, shown);
        };
}

std::string fingerprint_of(const BuildRecipe& recipe, const CompareSettings& settings) {
    const readers::CaseSelection& selection = settings.selection;
    std::string text =
        fmt::format("{}\n{}\n{}\n{}\n{} {}", recipe.command, recipe.artifact, join(selection.cases, " "),
                    selection.filter, settings.testbed.pin, settings.threshold);
    if (recipe.job) {
        text += fmt::format("\n{}\n{}\n{}", shell_line(recipe.job->command), recipe.job->prepare,
                            recipe.job->is_one_at_a_time);
    }
    for (const std::string& suite : selection.suites) text += try_read(suite).value_or(suite);
    for (const auto& [pattern, threshold] : settings.case_thresholds) {
        text += fmt::format("\n{} {}", pattern, threshold);
    }
    if (settings.duration_ms) text += fmt::format("\n{} ms", *settings.duration_ms);
    return fingerprint_text(text + settings.testbed.data);
}

std::string fingerprint_of(const BuildRecipe& recipe, const CompareSettings& settings,
                           const std::string& commits) {
    const Machine machine = probes::describe_machine(probes::Topology());
    return fingerprint_text(
        fmt::format("{}\n{}\n{} {}", fingerprint_of(recipe, settings), commits, machine.processor,
                    probes::choose_placement(machine, settings.testbed.threads, false).threads));
}

}  // namespace backlash::experiments
