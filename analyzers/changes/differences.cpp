#include "analyzers/changes/differences.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analyzers/machine/environment.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"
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

void add_moved_counts(const ProbeReading& before, const ProbeReading& after, bool slower,
                      std::vector<Cause>& causes) {
    // Counts of a single execution wander, so only a large move in the direction of the time is mentioned.
    const auto moved = [&](double from, double to, double least) {
        const auto [less, more] = slower ? std::pair(from, to) : std::pair(to, from);
        return more - less >= least && more > 1.2 * less;
    };
    if (before.allocations && after.allocations && moved(*before.allocations, *after.allocations, 10)) {
        causes.push_back({Suspect::allocator, Status::suspected,
                          fmt::format("allocations in one execution went from {:.0f} to {:.0f}",
                                      *before.allocations, *after.allocations)});
    }
    const Named<double> old_counts = before.totals();
    const Named<double> new_counts = after.totals();
    for (const auto& [name, least] : Named<double>{
             {"instructions", 1e4}, {"cache_misses", 1e3}, {"branch_misses", 1e3}, {"page_faults", 20}}) {
        if (!old_counts.contains(name) || !new_counts.contains(name) ||
            !moved(old_counts.at(name), new_counts.at(name), least)) {
            continue;
        }
        causes.push_back({name == "page_faults" ? Suspect::allocator : Suspect::workload, Status::suspected,
                          fmt::format("{} in one execution went from {:.0f} to {:.0f}", spaced(name),
                                      old_counts.at(name), new_counts.at(name))});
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
            causes.push_back({Suspect::implementation, Status::suspected,
                              fmt::format("it changed from {} to {}", listed(words(before->impl)),
                                          listed(words(after->impl)))});
        }
        if (before->layout && after->layout && before->layout != after->layout) {
            causes.push_back({Suspect::layout, Status::suspected,
                              fmt::format("it changed from {} to {}", *before->layout, *after->layout)});
        }
    }
    for (const Pair* pair : pairs) {
        if (!pair->base.probes.contains(change.pass) || !pair->new_.probes.contains(change.pass)) continue;
        add_moved_counts(pair->base.probes.at(change.pass), pair->new_.probes.at(change.pass),
                         change.ratio > 1, causes);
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
    const auto check = [&](auto* read, Suspect suspect, const char* what, double explained_ms) {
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
        Finding& finding = findings.emplace_back(environment_finding(
            suspect,
            fmt::format("{} of {} takes {}, against {} before", what, pass::in_words(pass),
                        duration(stats::median(after)), duration(stats::median(before))),
            "nothing, unless shapes change often: it is paid once for each, and is not part of the verdict"));
        finding.case_ = plan.cases.at(pairs.front()->index).id;
        finding.pass = pass;
    };
    check(creation_ms, Suspect::primitive_creation, "creation", 0);
    check(first_run_ms, Suspect::warmup, "the first run", steady_growth);
    return findings;
}

std::vector<Finding> setting_differences(const ComparePlan& plan) {
    std::vector<Finding> findings;
    if (!is_paired(plan)) {
        findings.push_back(
            {.summary = "saved results are not paired, so drift of the machine cannot be told from a change",
             .advice = "compare the two programs or libraries themselves, which then take turns"});
    }
    for (const auto& [role, side] : Named<const SideInfo*>{{"base", &plan.base}, {"new", &plan.new_}}) {
        if (!side->worker ||
            (side->worker->optimised.value_or(true) && side->worker->library.optimised.value_or(true))) {
            continue;
        }
        findings.push_back(environment_finding(
            Suspect::debug_build,
            fmt::format("this is a debug build: the {} side, {}, is not optimised", role, side->label),
            "build both sides with -DCMAKE_BUILD_TYPE=Release"));
    }
    if (!plan.base.worker || !plan.new_.worker) return findings;

    const auto compare = [&](const char* what, const auto& read) {
        const std::string before = read(*plan.base.worker);
        const std::string after = read(*plan.new_.worker);
        if (before.empty() || after.empty() || before == after) return;
        findings.push_back(
            {.summary = fmt::format("the sides differ in {}: {} against {}", what, before, after),
             .advice = "make them equal, unless this is what you are comparing"});
    };
    compare("threads", [](const Hello& side) { return side.threads ? std::to_string(*side.threads) : ""; });
    compare("ISA", [](const Hello& side) { return side.library.isa.value_or(""); });
    compare("OpenMP runtime", [](const Hello& side) { return listed(side.openmp); });
    compare("allocator", [](const Hello& side) { return side.allocator.value_or(""); });
    return findings;
}

}  // namespace backlash::analyzers
