#include "experiments/run/investigation.hpp"

#include <algorithm>

#include "analyzers/gaps/remedies.hpp"
#include "analyzers/gaps/rounds.hpp"
#include "base/text.hpp"
#include "experiments/pairing/profiled_pair.hpp"
#include "experiments/process/interruption.hpp"
#include "experiments/run/candidates.hpp"
#include "readers/onednn/dispatch.hpp"

namespace backlash::experiments {
namespace {

using Implementations = Named<std::vector<std::string>>;

/// If forward is as slow on the slow pass's implementation, that implementation is the cause. It is only
/// needed where no change closed the gap.
void reproduce_on_forward(TrialRunner& runner, const Case& layer, const Measurement& steady, const Gap& gap,
                          const Implementations& later) {
    const std::string& impl = steady.own.plan.at(gap.pass).impl;
    const Change change{.options = {{std::string(pass::fwd) + ".impl", impl}},
                        .summary = "run forward on " + impl};
    const auto makes_it_needless = [&](const Trial& trial) {
        return trial.change == change ||
               (trial.purpose == Purpose::screen && analyzers::closes_gap(trial, gap, layer.problem.type) &&
                trial.changed.plan.at(gap.pass).impl != impl);
    };
    if (gap.against == Baseline::forward && is_one_of(impl, later.at(pass::fwd)) &&
        std::ranges::none_of(runner.trials(), makes_it_needless)) {
        runner.run(Purpose::reproduce, change);
    }
}

void confirm_remedies(TrialRunner& runner, const Case& layer, const std::vector<Gap>& gaps) {
    constexpr std::size_t attempts_for_a_gap = 2;
    const std::vector<Trial> screened = runner.trials();

    // Each gap's best change helps the step only so far while the others remain, so first try them together.
    std::vector<Change> winners;
    double best_alone = 1;
    for (const Gap& gap : gaps) {
        const auto ranked = analyzers::ranked_for(gap, layer, screened);
        if (ranked.empty() || std::ranges::count(winners, ranked.front()->change) > 0) continue;
        winners.push_back(ranked.front()->change);
        best_alone = std::max(best_alone, analyzers::speedup_of_step(*ranked.front()).ratio);
    }
    if (const auto together = combined(layer, winners); together && winners.size() > 1) {
        const Trial trial = runner.run(Purpose::confirm, *together);
        if (analyzers::is_verified(trial, layer) && analyzers::speedup_of_step(trial).ratio >= best_alone) {
            return;
        }
    }

    std::vector<Change> confirmed;
    for (const Gap& gap : gaps) {
        auto ranked = analyzers::ranked_for(gap, layer, screened);
        ranked.resize(std::min(ranked.size(), attempts_for_a_gap));
        for (const Trial* candidate : ranked) {
            if (std::ranges::count(confirmed, candidate->change) == 0) {
                runner.run(Purpose::confirm, confirmed.emplace_back(candidate->change));
            }
            if (analyzers::remedy_for(gap, layer, runner.trials()) != nullptr) break;
        }
    }
}

std::vector<Rejection> ask_why(const Testbed& testbed, const Case& layer, const Measurement& steady) {
    const auto verbose = testbed.set_up(layer.id, {}, {{"ONEDNN_VERBOSE", "dispatch"}});
    return readers::read_rejections(verbose->process().output(), steady.own.plan);
}

Named<TeamProfile> profiles_of(const Testbed& testbed, const Case& layer, const std::vector<Gap>& gaps) {
    Named<TeamProfile> profiles;
    try {
        for (const Gap& gap : gaps) profiles[gap.pass] = profile_pass(testbed, layer.id, gap.pass);
    } catch (const MeasurementError&) {
        // The experiments need no profile.
        throw_if_interrupted();
    }
    return profiles;
}

}  // namespace

void investigate(const Testbed& testbed, const Case& layer, const Measurement& steady,
                 const std::vector<Gap>& gaps, Recorder& recorder, Progress& progress) {
    const Investigation investigation{steady.index, ask_why(testbed, layer, steady),
                                      profiles_of(testbed, layer, gaps)};
    TrialRunner runner(testbed, layer, steady.index, gaps, recorder, progress);
    const Implementations later = runner.base_worker().ask(request::Implementations{});
    for (const Change& change : changes_to_try(layer, gaps, later, testbed.context().threads)) {
        runner.run(Purpose::screen, change);
    }
    for (const Gap& gap : gaps) reproduce_on_forward(runner, layer, steady, gap, later);
    confirm_remedies(runner, layer, gaps);
    recorder.add(investigation);
}

}  // namespace backlash::experiments
