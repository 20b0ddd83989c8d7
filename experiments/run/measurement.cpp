#include "experiments/run/measurement.hpp"

#include <algorithm>

#include "analyzers/gaps/gaps.hpp"
#include "analyzers/gaps/rounds.hpp"
#include "base/stopwatch.hpp"
#include "experiments/pairing/alternation.hpp"
#include "stats/warmup.hpp"

namespace backlash::experiments {
namespace {

/// Long enough for the fastest execution to be near the best that the machine can do.
constexpr double usual_ms = 1000;
constexpr std::size_t ample_rounds = 100;
/// How much longer to go on while the times still fall, and while a ratio straddles the threshold.
constexpr double longest_while_warming_ms = 1400;
constexpr double longest_while_unsure_ms = 3000;
constexpr std::size_t rounds_while_unsure = 12;

bool is_warming(const Samples& side) {
    return std::ranges::any_of(side.turns,
                               [](const auto& item) { return stats::is_still_warming(item.second.ms); });
}

bool wants_more(const Measurement& so_far, double elapsed_ms) {
    const std::size_t rounds = analyzers::rounds_of(so_far.own);
    if (rounds < stats::fewest_for_interval + std::max<std::size_t>(analyzers::warmup_rounds(so_far), 1)) {
        return true;
    }
    if (elapsed_ms < usual_ms && rounds < ample_rounds) return true;
    return elapsed_ms < longest_while_warming_ms && is_warming(so_far.own);
}

bool wants_more_while_unsure(const Measurement& so_far, double elapsed_ms) {
    const std::size_t rounds = analyzers::rounds_of(so_far.own);
    return rounds < rounds_while_unsure ||
           (elapsed_ms < longest_while_unsure_ms && rounds < 2 * ample_rounds);
}

/// Few executions of a slow pass, and enough of a fast one to hide the probes' own cost.
int probe_repeats(const Turns& turns) {
    constexpr double probed_ms = 5;
    return std::clamp(static_cast<int>(probed_ms / turns.min_ms), 1, 1000);
}

}  // namespace

Measurement measure_case(const Testbed& testbed, const Case& layer, const Limits& limits,
                         const SamplingRule& rule) {
    const Stopwatch watch;
    const std::unique_ptr<Worker> own = testbed.set_up(layer.id);
    Measurement measurement{.own = {own->plan()}, .first_ms = own->first_run()};
    Alternation alternation;
    alternation.add(*own, measurement.own, passes_and_reorders(measurement.own.plan));

    std::unique_ptr<Worker> baseline;
    if (const auto elementwise = elementwise_baseline(layer)) {
        own->pause();
        try {
            baseline = testbed.set_up(elementwise->id);
            baseline->first_run();
            alternation.add(*baseline, measurement.twin.emplace(Samples{baseline->plan()}),
                            layer.passes.names());
        } catch (const std::runtime_error& error) {
            // The elementwise case is larger and may not fit. The other baselines still apply.
            measurement.no_twin = error.what();
        }
    }

    const Stopwatch sampling;
    const auto has_time = [&] {
        return watch.ms() + sampling.ms() / static_cast<double>(alternation.rounds()) <= rule.budget_ms;
    };
    const auto sample_while = [&](bool (*wanted)(const Measurement&, double)) {
        while (alternation.rounds() < 2 || (has_time() && wanted(measurement, sampling.ms()))) {
            alternation.time_round();
        }
        measurement.waiting = alternation.waiting();
    };
    sample_while(wants_more);
    // To a fixed end: looking after every round until an interval clears would make gaps out of luck.
    if (!analyzers::assess(layer, analyzers::without_warmup(measurement), limits, rule.gap).doubts.empty()) {
        sample_while(wants_more_while_unsure);
    }

    baseline.reset();
    for (const std::string& pass : layer.passes.names()) {
        try {
            measurement.probes[pass] =
                own->ask(request::Probe{pass, probe_repeats(measurement.own.turns.at(pass))});
        } catch (const MeasurementError& error) {
            measurement.probes[pass] = {.allocator = {"unknown"}, .absent = {{"probes", error.what()}}};
            break;
        }
    }
    return measurement;
}

}  // namespace backlash::experiments
