#include "experiments/run/screening.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/gaps/impl_class.hpp"
#include "analyzers/gaps/remedies.hpp"
#include "analyzers/gaps/rounds.hpp"
#include "base/text.hpp"

namespace backlash::experiments {
namespace {

/// Equal for two changes that end in the same kernels and reorders. A layout, algorithm or implementation
/// shows in the plan; other options change the problem without showing there.
std::string signature(const Change& change, const Samples& side) {
    std::string text = std::to_string(change.threads.value_or(0));
    for (const auto& [option, value] : change.options) {
        const bool shows_in_plan =
            option.ends_with("via") || option.ends_with("alg") || option.ends_with("impl");
        if (!shows_in_plan) text += fmt::format("|{}={}", option, value);
    }
    for (const auto& [pass, plan] : side.plan) {
        text += fmt::format("|{}|{}|{}", plan.impl, plan.layout.value_or(""), join(plan.reorders, ","));
    }
    return text;
}

}  // namespace

std::optional<std::string> reason_to_drop(const Case& layer, const Trial& trial,
                                          const std::vector<Trial>& tried) {
    if (trial.purpose != Purpose::screen) return std::nullopt;
    const auto is_reference = [&](const PassPlan& plan) {
        return analyzers::classify(plan.impl, layer.problem.kind) == ImplClass::reference;
    };
    for (const auto& [pass, plan] : trial.changed.plan) {
        if (is_reference(plan) && !is_reference(trial.base.plan.at(pass))) {
            return pass::in_words(pass) + " would fall to the reference code";
        }
    }
    const std::string own = signature(trial.change, trial.changed);
    if (own == signature({}, trial.base)) return "it changes no kernel";
    for (const Trial& earlier : tried) {
        if (analyzers::was_timed(earlier) && own == signature(earlier.change, earlier.changed)) {
            return "it runs the same kernels as an earlier change";
        }
    }
    return std::nullopt;
}

bool is_promising(const Trial& trial, const std::vector<Gap>& gaps) {
    // A round or two can be far off, so after them only a clear loss ends the trial.
    constexpr double clear_loss = 0.4;
    return std::ranges::any_of(gaps, [&](const Gap& gap) {
        return analyzers::rounds_of(trial.base) < 3
                   ? analyzers::speedup_of_pass(trial, gap).ratio > clear_loss
                   : analyzers::helps(trial, gap);
    });
}

}  // namespace backlash::experiments
