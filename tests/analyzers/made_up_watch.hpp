#pragma once

#include "analyzers/analysis.hpp"
#include "tests/support/logs.hpp"

namespace backlash::analyzers {

/// A job of two busy threads on four CPUs. From its 50th second on, it is `slowdown` times slower and
/// `change` applies.
inline Record made_up_watch(double slowdown, const std::function<void(ProcessSample&)>& change,
                            std::optional<double> quota = {}, int changes_from = 50) {
    Record record{{Header{.command = "watch"},
                   WatchPlan{.machine = {.cpus = {{0, 0}, {1, 1}, {2, 2}, {3, 2}}, .cpu_quota = quota}},
                   Source{}}};
    LoggedSeries series{.axis = "step", .columns = {{.name = "time"}}};
    for (int second = 1; second <= 100; ++second) {
        ProcessSample sample{.seconds = static_cast<double>(second),
                             .threads = 2,
                             .busy_threads = 2,
                             .allowed_cpus = 4,
                             .crowd = {2, {0, 1, 2, 3}},
                             .running = 2,
                             .waiting = 0,
                             .met_denormals = 0,
                             .allocator = {.resident_bytes = 1e8},
                             .system = {.throttled = 0}};
        if (second >= changes_from) change(sample);
        record.entries.emplace_back(sample);
        series.labels.push_back(second);
        series.seconds.push_back(second);
        series.columns[0].values.push_back((second >= 50 ? slowdown : 1) * jitter(second));
    }
    record.entries.emplace_back(series);
    return record;
}

}  // namespace backlash::analyzers
