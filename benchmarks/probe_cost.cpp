// What a soak's controls and probes cost: stretches with and without them, in alternation.

#include <fmt/core.h>

#include "cases/training/models.hpp"
#include "kernels/training/trainer.hpp"
#include "stats/intervals.hpp"

int main() {
    using namespace backlash;
    constexpr int pairs = 60;
    constexpr double stretch_ms = 250;
    const kernels::Team team({});
    fmt::print(
        "|Model|Step with probes over step without|95% interval|Wall time outside "
        "steps|\n|---|---:|---:|---:|\n");
    for (const auto& [name, model] : models()) {
        kernels::Trainer trainer(team, {.model = name,
                                        .optimizer = model.optimizer,
                                        .rate = model.rate,
                                        .batch = model.batch,
                                        .data = synthetic_data});
        std::int64_t done = trainer.train({stretch_ms, 1 << 30}).steps;
        Series with;
        Series without;
        Series outside;
        for (int pair = 0; pair < pairs; ++pair) {
            const Stopwatch watch;
            const TrainingSample stretch = trainer.train({stretch_ms, 1 << 30});
            const std::int64_t steps = stretch.steps - std::exchange(done, stretch.steps);
            outside.push_back(1 - stretch.pace.step_ms * static_cast<double>(steps) / watch.ms());
            with.push_back(stretch.pace.step_ms);
            without.push_back(trainer.time_steps(steps).step_ms);
        }
        const Ratio ratio = stats::paired_ratio(with, without);
        fmt::print("|{}|{:.3f}|{:.3f} to {:.3f}|{:.1f}%|\n", name, ratio.ratio, *ratio.low, *ratio.high,
                   100 * stats::median(outside));
    }
}
