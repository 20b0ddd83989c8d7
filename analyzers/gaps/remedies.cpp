#include "analyzers/gaps/remedies.hpp"

#include <algorithm>

namespace backlash::analyzers {
namespace {

/// Two processes with the same code can differ by a few percent, through where their memory lies.
constexpr double least_speedup = 1.05;
constexpr double least_share_taken_back = 0.1;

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

bool helps(const Trial& trial, const Gap& gap) {
    return share_taken_back(gap, speedup_of_pass(trial, gap).ratio) >= least_share_taken_back;
}

std::vector<const Trial*> ranked_for(const Gap& gap, const Case& layer, const std::vector<Trial>& trials) {
    std::vector<const Trial*> useful;
    for (const Trial& trial : trials) {
        if (trial.purpose == Purpose::screen && was_timed(trial) &&
            gives_same_results(trial, layer.problem.type) && helps(trial, gap) &&
            speedup_of_step(trial).ratio > 1) {
            useful.push_back(&trial);
        }
    }
    return fastest_first(useful);
}

bool is_verified(const Trial& trial, const Case& layer) {
    // Beside a busy neighbour fewer threads always win, which says nothing about the layer.
    if (trial.change.threads && is_disturbed(trial.waiting)) return false;
    return trial.purpose == Purpose::confirm && was_timed(trial) &&
           gives_same_results(trial, layer.problem.type) &&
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
