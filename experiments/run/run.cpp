#include "experiments/run/run.hpp"

#include <fmt/core.h>

#include <set>

#include "analyzers/gaps/rounds.hpp"
#include "base/figures.hpp"
#include "base/stopwatch.hpp"
#include "experiments/case_walk.hpp"
#include "experiments/run/investigation.hpp"
#include "experiments/run/time_left.hpp"
#include "records/samples/shards.hpp"

namespace backlash::experiments {
namespace {

std::vector<Change> sweep_points(Sweep sweep, const Case& layer, const Context& context) {
    std::vector<Change> points;
    if (sweep == Sweep::threads) {
        const int most = std::max(context.threads, probes::default_thread_count(context.machine));
        std::set<int> counts{most};
        for (int count = 1; count < most; count *= 2) counts.insert(count);
        counts.erase(context.threads);
        for (const int count : counts) {
            points.push_back({.threads = count, .summary = counted(count, "thread")});
        }
    } else {
        const std::int64_t own = layer.problem.batch;
        std::set<std::int64_t> batches{own / 8, own / 4, own / 2, own * 2, own * 4};
        batches.erase(0);
        std::erase_if(batches, [](std::int64_t batch) { return !std::in_range<std::int32_t>(batch); });
        for (const std::int64_t batch : batches) {
            points.push_back(
                {.options = {{"mb", std::to_string(batch)}}, .summary = fmt::format("batch {}", batch)});
        }
    }
    return points;
}

void run_case(const Testbed& testbed, const Case& layer, std::size_t index, const Limits& limits,
              const RunSettings& settings, Recorder& recorder, Progress& progress) {
    progress.activity(layer.id);
    Measurement measurement = measure_case(testbed, layer, limits, settings.sampling);
    measurement.index = index;
    recorder.add(measurement);

    const Measurement steady = analyzers::without_warmup(measurement);
    const std::vector<Gap> gaps = analyzers::assess(layer, steady, limits, settings.sampling.gap).gaps;
    try {
        if (settings.remedies && !gaps.empty()) investigate(testbed, layer, steady, gaps, recorder, progress);
    } catch (const std::runtime_error& error) {
        // The case itself was measured, and its report will say that the search was cut short.
        progress.note(fmt::format("warning: the experiments on {} failed: {}", layer.id, error.what()));
    }
    if (settings.sweep) {
        TrialRunner runner(testbed, layer, index, {}, recorder, progress);
        for (const Change& point : sweep_points(*settings.sweep, layer, testbed.context())) {
            runner.run(Purpose::sweep, point);
        }
    }
}

}  // namespace

void run_cases(const Testbed& testbed, const std::vector<PlannedCase>& cases, const RunSettings& settings,
               Recorder& recorder, Progress& progress) {
    recorder.add(RunPlan{cases, settings.sampling.gap, settings.remedies});
    const std::vector<std::size_t> indices = cases_left(recorder.record());
    progress.activity("measuring the machine's limits");
    const Limits limits = testbed.measure_limits();
    recorder.add(limits);

    std::vector<const Case*> layers;
    layers.reserve(indices.size());
    for (const std::size_t index : indices) layers.push_back(&cases[index].layer());
    TimeLeft time_left(layers, limits, settings.sampling.budget_ms);
    walk_cases(indices, recorder, [&](std::size_t place) {
        progress.advance(place, indices.size(), time_left.seconds_from(place));
        const Stopwatch watch;
        run_case(testbed, *layers[place], indices[place], limits, settings, recorder, progress);
        time_left.learn(place, watch.seconds());
    });
}

}  // namespace backlash::experiments
