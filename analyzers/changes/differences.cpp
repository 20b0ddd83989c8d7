#include "analyzers/changes/differences.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analyzers/blame.hpp"
#include "base/text.hpp"
#include "stats/confidence_sequence.hpp"

namespace backlash::analyzers {
namespace {

/// The words of the names of the kernels that do the work, without those that come and go between versions.
std::set<std::string> essence_of(const std::string& impl) {
    std::set<std::string> essence;
    for (const std::string& name : words(impl)) {
        for (const std::string& word : words(name.substr(name.rfind('+') + 1), ":_")) {
            if (!is_one_of(word, {"x64", "any", "bnorm", "lnorm", "jit", "f32", "uni"})) essence.insert(word);
        }
    }
    return essence;
}

void add_moved_counts(const ProbeReading& before, const ProbeReading& after, double lost_ms,
                      std::vector<Cause>& causes) {
    struct Counter {
        const char* cause;
        double least_move;
        double most_ns;  // that one of them plausibly costs
    };
    // A contended lock; a long chain of dependent instructions; a trip to far memory; a flushed pipeline; and
    // a page that a virtual machine maps and clears.
    static const Named<Counter> counters{{"allocations", {"allocator", 10, 1000}},
                                         {"instructions", {"workload", 1e4, 1}},
                                         {"cache_misses", {"workload", 1e3, 200}},
                                         {"branch_misses", {"workload", 1e3, 10}},
                                         {"page_faults", {"allocator", 20, 10'000}}};
    // Counts of a single execution wander, so only a large move in the direction of the time is mentioned.
    constexpr double least_factor = 1.2;
    const auto count_in = [](const ProbeReading& reading, const std::string& name) {
        return name == "allocations" ? reading.allocations.value_or(NAN)
                                     : reading.totals().value_or(name, NAN);
    };
    for (const auto& [name, counter] : counters) {
        const seen::CountMoved moved{name, count_in(before, name), count_in(after, name)};
        const auto [less, more] =
            lost_ms > 0 ? std::pair(moved.before, moved.after) : std::pair(moved.after, moved.before);
        const double cost_ms = (more - less) * counter.most_ns / 1e6;
        if (more - less >= counter.least_move && more > least_factor * less &&
            cost_ms >= negligible_share * std::abs(lost_ms)) {
            causes.push_back({counter.cause, Status::suspected, {moved}});
        }
    }
}

std::optional<double> creation_ms(const SideRun& run, const std::string& pass) {
    const PassPlan* plan = run.side.plan.find(pass);
    return plan != nullptr ? plan->create_ms : std::nullopt;
}

std::optional<double> first_run_ms(const SideRun& run, const std::string& pass) {
    const double* ms = run.first_ms.find(pass);
    return ms != nullptr ? std::optional(*ms) : std::nullopt;
}

}  // namespace

bool is_other_implementation(const std::string& before, const std::string& after) {
    return !before.empty() && !after.empty() && essence_of(before) != essence_of(after);
}

std::vector<Cause> reasons_for(const PassChange& change, const Pairs& pairs) {
    std::vector<Cause> causes;
    const PassPlan* before = pairs.front()->base.side.plan.find(change.pass);
    const PassPlan* after = pairs.front()->new_.side.plan.find(change.pass);
    if (before != nullptr && after != nullptr) {
        if (is_other_implementation(before->impl, after->impl)) {
            causes.push_back(
                {"implementation", Status::suspected, {seen::Replaced{before->impl, after->impl}}});
        }
        if (before->layout && after->layout && before->layout != after->layout) {
            causes.push_back(
                {"layout", Status::suspected, {seen::Replaced{*before->layout, *after->layout}}});
        }
    }
    for (const Pair* pair : pairs) {
        if (!pair->base.probes.contains(change.pass) || !pair->new_.probes.contains(change.pass)) continue;
        add_moved_counts(pair->base.probes.at(change.pass), pair->new_.probes.at(change.pass),
                         change.lost_ms(), causes);
        break;
    }
    return causes;
}

std::vector<Finding> slower_starts(const PassChange& change, const Pairs& pairs, const ComparePlan& plan) {
    // A start is paid once, so it takes a lot for it to matter.
    constexpr double least_factor = 1.5;
    constexpr double least_ms = 1;
    const std::string& pass = change.pass;
    const double steady_growth = std::max(change.new_ms - change.base_ms, 0.0);
    std::vector<Finding> findings;
    const auto check = [&](auto* read, const char* cause, seen::SlowerStart::Stage stage,
                           double explained_ms) {
        Series before;
        Series after;
        Series log_ratios;
        for (const Pair* pair : pairs) {
            const auto old_ms = read(pair->base, pass);
            const auto new_ms = read(pair->new_, pass);
            if (old_ms.value_or(0) <= 0 || new_ms.value_or(0) <= 0) continue;
            log_ratios.push_back(
                std::log(after.emplace_back(*new_ms) / (before.emplace_back(*old_ms) + explained_ms)));
        }
        const auto interval = stats::confidence_sequence(log_ratios, alpha_for_a_pass(plan));
        if (!interval || interval->low < std::log(least_factor) ||
            stats::median(after) - stats::median(before) < least_ms) {
            return;
        }
        Finding& finding = findings.emplace_back(
            note_on(cause, seen::SlowerStart{stage, pass, stats::median(before), stats::median(after)}));
        finding.case_ = plan.cases.at(pairs.front()->index).id;
        finding.pass = pass;
    };
    check(creation_ms, "primitive_creation", seen::SlowerStart::Stage::creation, 0);
    check(first_run_ms, "warmup", seen::SlowerStart::Stage::first_run, steady_growth);
    return findings;
}

std::vector<Finding> setting_differences(const ComparePlan& plan) {
    using Of = seen::DebugBuild::Of;
    using In = seen::SidesDiffer::In;
    std::vector<Finding> findings;
    if (!is_paired(plan)) findings.push_back({.summary = {seen::SettingRemark::unpaired}});
    if (plan.base.has_python || plan.new_.has_python) {
        findings.push_back({.summary = {seen::OnlyTheLibrary{}}});
    }
    if (!plan.changed_settings.empty()) {
        findings.push_back({.summary = {seen::ChangedSettings{plan.changed_settings}}});
    }
    for (const auto& [role, side] :
         {std::pair(Of::base_side, &plan.base), std::pair(Of::new_side, &plan.new_)}) {
        if (side->worker && (side->worker->optimised == false || side->worker->library.optimised == false)) {
            findings.push_back(note_on("debug_build", seen::DebugBuild{role, side->label}));
        }
    }
    if (!plan.base.worker || !plan.new_.worker) return findings;

    const auto compare = [&](In what, const auto& read) {
        const std::string before = read(*plan.base.worker);
        const std::string after = read(*plan.new_.worker);
        if (before.empty() || after.empty() || before == after) return;
        findings.push_back({.summary = {seen::SidesDiffer{what, before, after}}});
    };
    compare(In::threads, [](const Hello& side) { return side.threads ? std::to_string(*side.threads) : ""; });
    compare(In::isa, [](const Hello& side) { return side.library.isa.value_or(""); });
    if (!plan.base.openmp_build || plan.base.openmp_build != plan.new_.openmp_build) {
        compare(In::openmp, [](const Hello& side) { return listed(side.openmp); });
    }
    compare(In::allocator, [](const Hello& side) { return side.allocator.value_or(""); });
    return findings;
}

}  // namespace backlash::analyzers
