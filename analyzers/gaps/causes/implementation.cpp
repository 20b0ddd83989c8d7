#include <fmt/core.h>

#include "analyzers/gaps/causes/causes.hpp"
#include "analyzers/gaps/impl_class.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {
namespace {

std::string named(const std::string& impl) {
    return listed(words(impl));
}

bool changes_implementation(const Trial& trial, const Gap& gap) {
    return !trial.change.threads && trial.changed.plan.at(gap.pass).impl != trial.base.plan.at(gap.pass).impl;
}

std::string what_runs(const Evidence& evidence) {
    const std::string& impl = evidence.plan().impl;
    std::string text = "it runs " + named(impl);
    if (const ImplClass kind = classify(impl, evidence.layer.problem.kind); kind > ImplClass::generated) {
        text += ", " + in_words(kind) + ",";
    }
    if (evidence.gap.against == Baseline::elementwise) {
        return text + " where the elementwise case runs " +
               named(evidence.measurement.twin->plan.at(evidence.gap.pass).impl);
    }
    if (evidence.gap.against == Baseline::forward) {
        const std::string& forward = evidence.measurement.own.plan.at(pass::fwd).impl;
        return text + (forward == impl ? " as forward does" : " where forward runs " + named(forward));
    }
    return text.ends_with(',') ? text.substr(0, text.size() - 1) : text;
}

std::string dispatch_reason(const Evidence& evidence) {
    if (evidence.investigation == nullptr) return "";
    for (const Rejection& rejection : evidence.investigation->rejections) {
        if (rejection.pass == evidence.gap.pass) {
            return fmt::format(" (oneDNN turned down {}: {})", rejection.impl, rejection.reason);
        }
    }
    return "";
}

/// How much slower forward is on the slow pass's implementation, if that accounts for most of the gap.
std::optional<Ratio> reproduced_slowdown(const Evidence& evidence) {
    if (evidence.gap.against != Baseline::forward) return std::nullopt;
    for (const Trial& trial : evidence.trials) {
        if (trial.purpose != Purpose::reproduce || !gives_same_results(trial, evidence.layer.problem.type))
            continue;
        if (trial.changed.plan.at(pass::fwd).impl != evidence.plan().impl) continue;
        const Ratio slowdown =
            stats::paired_ratio(trial.changed.turns.at(pass::fwd).ms, trial.base.turns.at(pass::fwd).ms);
        if (slowdown.low &&
            (*slowdown.low - 1) * evidence.gap.expected_ms >= decisive_share * evidence.gap.lost_ms()) {
            return slowdown;
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<Cause> judge_implementation(const Evidence& evidence) {
    if (evidence.gap.against == Baseline::reorders) return std::nullopt;
    const std::string facts = what_runs(evidence) + dispatch_reason(evidence);
    const auto verdict = [&](Status status, const std::string& experiment) {
        return Cause{Suspect::implementation, status, experiment.empty() ? facts : facts + "; " + experiment};
    };

    const Trial* best = evidence.best_trial(changes_implementation);
    if (best != nullptr && closes_gap(*best, evidence.gap, evidence.layer.problem.type)) {
        return verdict(Status::confirmed,
                       fmt::format("on {} it is {}", named(best->changed.plan.at(evidence.gap.pass).impl),
                                   evidence.gain_in(*best)));
    }
    if (const auto slowdown = reproduced_slowdown(evidence)) {
        return verdict(Status::confirmed,
                       fmt::format("on the same implementation forward is {} slower too {}",
                                   times(slowdown->ratio), bounds(*slowdown->low, *slowdown->high)));
    }
    // That no other implementation is faster does not clear this one: all of them may be slow.
    const Status status = has_slower_class(evidence.layer, evidence.measurement, evidence.gap)
                              ? Status::suspected
                              : Status::not_measurable;
    if (evidence.investigation == nullptr) return verdict(status, "");
    return verdict(status, best != nullptr ? "no other implementation took back half of the lost time"
                                           : "oneDNN has no other to try that could be faster");
}

}  // namespace backlash::analyzers
