#include "analyzers/gaps/remedies.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/gaps/impl_class.hpp"
#include "analyzers/gaps/rounds.hpp"
#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

/// Two processes with the same code can differ by a few percent, through where their memory lies.
constexpr double least_speedup = 1.05;
constexpr double least_share_taken_back = 0.1;

bool is_valid(const Case& layer, const Named<std::string>& options) {
    try {
        parse_case(layer.with(options));
        return true;
    } catch (const InputError&) {
        return false;
    }
}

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

bool helps(const Trial& trial, const Gap& gap) {
    return share_taken_back(gap, speedup_of_pass(trial, gap).ratio) >= least_share_taken_back;
}

bool includes(const Change& whole, const Change& part) {
    const auto has = [&](const auto& option) { return std::ranges::count(whole.options, option) > 0; };
    return std::ranges::all_of(part.options, has) && (!part.threads || part.threads == whole.threads);
}

std::vector<const Trial*> fastest_first(std::vector<const Trial*> trials) {
    std::ranges::stable_sort(trials, std::greater(),
                             [](const Trial* trial) { return speedup_of_step(*trial).ratio; });
    return trials;
}

}  // namespace

std::vector<Change> changes_to_try(const Case& layer, const std::vector<Gap>& gaps,
                                   const Named<std::vector<std::string>>& later_implementations,
                                   int threads) {
    std::vector<Change> changes;
    for (const Rewrite& rewrite : layer.rewrites) {
        const auto bears_on = [&](const Gap& gap) {
            return rewrite.helps.empty() || is_one_of(gap.pass, rewrite.helps);
        };
        if (std::ranges::any_of(gaps, bears_on) && layer.with(rewrite.options) != layer.with({}) &&
            is_valid(layer, rewrite.options)) {
            changes.push_back({.options = rewrite.options, .summary = rewrite.summary});
        }
    }
    for (const Gap& gap : gaps) {
        const auto* later = later_implementations.find(gap.pass);
        for (const std::string& impl : later != nullptr ? *later : std::vector<std::string>{}) {
            changes.push_back({.options = {{gap.pass + ".impl", impl}},
                               .summary = fmt::format("call next_impl() for {} until it is {}",
                                                      pass::in_words(gap.pass), impl)});
        }
    }
    for (int fewer = threads / 2; fewer >= 1; fewer = fewer > 4 ? fewer / 4 : fewer / 2) {
        changes.push_back(
            {.threads = fewer,
             .summary = "run this layer on " + counted(static_cast<std::size_t>(fewer), "thread")});
    }
    return changes;
}

std::optional<std::string> reason_to_drop(const Case& layer, const Trial& trial,
                                          const std::vector<Trial>& tried) {
    if (trial.purpose != Purpose::screen) return std::nullopt;
    for (const auto& [pass, plan] : trial.changed.plan) {
        if (classify(plan.impl, layer.kind) == ImplClass::reference &&
            classify(trial.base.plan.at(pass).impl, layer.kind) != ImplClass::reference) {
            return pass::in_words(pass) + " would fall to the reference code";
        }
    }
    const std::string own = signature(trial.change, trial.changed);
    if (own == signature({}, trial.base)) return "it changes no kernel";
    for (const Trial& earlier : tried) {
        if (was_timed(earlier) && own == signature(earlier.change, earlier.changed)) {
            return "it runs the same kernels as an earlier change";
        }
    }
    return std::nullopt;
}

bool is_promising(const Trial& trial, const std::vector<Gap>& gaps) {
    // A round or two can be far off, so after them only a clear loss ends the trial.
    constexpr double clear_loss = 0.4;
    return std::ranges::any_of(gaps, [&](const Gap& gap) {
        return rounds_of(trial.base) < 3 ? speedup_of_pass(trial, gap).ratio > clear_loss : helps(trial, gap);
    });
}

std::vector<const Trial*> ranked_for(const Gap& gap, const Case& layer, const std::vector<Trial>& trials) {
    std::vector<const Trial*> useful;
    for (const Trial& trial : trials) {
        if (trial.purpose == Purpose::screen && was_timed(trial) && gives_same_results(trial, layer.type) &&
            helps(trial, gap) && speedup_of_step(trial).ratio > 1) {
            useful.push_back(&trial);
        }
    }
    return fastest_first(useful);
}

std::optional<Change> combined(const Case& layer, const std::vector<Change>& changes) {
    Change all;
    std::vector<std::string> summaries;
    for (const Change& change : changes) {
        for (const auto& [option, value] : change.options) {
            if (all.options.contains(option) && all.options.at(option) != value) return std::nullopt;
            all.options[option] = value;
        }
        if (all.threads && change.threads && all.threads != change.threads) return std::nullopt;
        if (change.threads) all.threads = change.threads;
        summaries.push_back(change.summary);
    }
    all.summary = join(summaries, ", and ");
    return is_valid(layer, all.options) ? std::optional(all) : std::nullopt;
}

bool is_verified(const Trial& trial, const Case& layer) {
    // Beside a busy neighbour fewer threads always win, which says nothing about the layer.
    if (trial.change.threads && is_disturbed(trial.waiting)) return false;
    return trial.purpose == Purpose::confirm && was_timed(trial) && gives_same_results(trial, layer.type) &&
           speedup_of_step(trial).low.value_or(0) >= least_speedup;
}

const Trial* remedy_for(const Gap& gap, const Case& layer, const std::vector<Trial>& trials) {
    const std::vector<const Trial*> helpful = ranked_for(gap, layer, trials);
    std::vector<const Trial*> verified;
    for (const Trial& trial : trials) {
        const auto is_part = [&](const Trial* screened) { return includes(trial.change, screened->change); };
        if (is_verified(trial, layer) && std::ranges::any_of(helpful, is_part)) verified.push_back(&trial);
    }
    return verified.empty() ? nullptr : fastest_first(verified).front();
}

}  // namespace backlash::analyzers
