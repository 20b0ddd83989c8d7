#include "analyzers/drift/soak/soaked_job.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace backlash::analyzers {
namespace {

/// A shared machine has slow spells as long as this, so a shorter run has no trend.
constexpr double shortest_run_seconds = 5;

/// The end of a period that includes it.
double through(double last) {
    return std::nextafter(last, HUGE_VAL);
}

std::optional<double> value_in(const Named<double>& values, const std::string& name) {
    return values.contains(name) ? std::optional(values.at(name)) : std::nullopt;
}

Reading<TrainingSample> of_worst_thread(const Reading<ThreadSample>& read) {
    return [=](const TrainingSample& stretch) {
        std::optional<double> worst;
        for (const ThreadSample& thread : stretch.threads) worst = std::max(worst, read(thread));
        return worst;
    };
}

std::optional<double> instructions_per_cycle(const TrainingSample& stretch) {
    ProbeReading reading;
    for (const ThreadSample& thread : stretch.threads) {
        reading.threads.push_back({.counters = thread.counters});
    }
    return value_in(reading.totals(), "ipc");
}

double allowed_cpus(const TrainingSample& stretch) {
    std::set<int> cpus;
    for (const ThreadSample& thread : stretch.threads) {
        cpus.insert(thread.allowed_cpus.begin(), thread.allowed_cpus.end());
    }
    return static_cast<double>(cpus.size());
}

/// In the mask that has the most threads confined to it for its size.
double threads_to_a_cpu(const TrainingSample& stretch) {
    std::map<std::vector<int>, double> by_mask;
    for (const ThreadSample& thread : stretch.threads) ++by_mask[thread.allowed_cpus];
    double most = 0;
    for (const auto& [mask, own] : by_mask) {
        double confined = 0;
        for (const auto& [other, threads] : by_mask) {
            confined += std::ranges::includes(mask, other) ? threads : 0;
        }
        if (!mask.empty()) most = std::max(most, confined / static_cast<double>(mask.size()));
    }
    return most;
}

double moved_threads(const TrainingSample& stretch, const TrainingSample& first) {
    double moved = 0;
    for (std::size_t i = 0; i < std::min(stretch.threads.size(), first.threads.size()); ++i) {
        moved += stretch.threads[i].allowed_cpus != first.threads[i].allowed_cpus ? 1 : 0;
    }
    return moved;
}

Timeline timeline_of_stretches(const std::vector<const TrainingSample*>& stretches,
                               const TrainingSample& first, const SoakPlan& soak) {
    Timeline timeline = timeline_of(
        stretches,
        {{"arithmetic_control_ms", &TrainingSample::arithmetic_ms},
         {"memory_control_ms", &TrainingSample::memory_ms},
         {"waiting", of_worst_thread(&ThreadSample::waiting)},
         {"migrations", of_worst_thread(&ThreadSample::migrations)},
         {"busy_threads", [](const TrainingSample& one) { return static_cast<double>(one.threads.size()); }},
         {"allowed_cpus", allowed_cpus},
         {"threads_to_a_cpu", threads_to_a_cpu},
         {"moved_threads", [&](const TrainingSample& one) { return moved_threads(one, first); }},
         {"creations", &TrainingSample::creations},
         {"creation_share",
          [&](const TrainingSample& one) {
              return full_batch_ms(one.pace, soak, Phase::creation) / full_batch_ms(one.pace, soak);
          }},
         {"ipc", instructions_per_cycle},
         {"flushes_denormals", of_worst_thread(&ThreadSample::flushes_denormals)},
         {"met_denormals", of_worst_thread(&ThreadSample::met_denormals)}});
    for (const std::string& group : first.denormals.names()) {
        timeline.signals[std::string(denormals_of_group) + group] =
            column_of(stretches, [&](const TrainingSample& one) { return value_in(one.denormals, group); });
    }
    const auto add_series = [&](const std::string& name, std::optional<Phase> phase) {
        timeline.series[name] = column_of(
            stretches, [&](const TrainingSample& one) { return full_batch_ms(one.pace, soak, phase); });
    };
    add_series("wall", std::nullopt);
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::update, Phase::creation}) {
        add_series(name_of(phase), phase);
    }

    // A stretch is named for its first step. It counts its faults, where `watch` has them by the second.
    timeline.axis = "step";
    const TrainingSample start;
    const TrainingSample* before = stretches.front() == &first ? &start : &first;
    for (std::size_t row = 0; row < stretches.size(); before = stretches[row++]) {
        timeline.labels[row] = static_cast<double>(before->steps) + 1;
        for (const char* faults : {"minor_faults", "major_faults"}) {
            timeline.signals[faults][row] /= stretches[row]->seconds - before->seconds;
        }
    }
    return timeline;
}

}  // namespace

SoakedJob::SoakedJob(const Record& record)
    : SoakedJob(record.all<TrainingSample>(),
                {*record.first<SoakPlan>(), record.all<SoakTrial>(), record.first<MemoryTrial>()},
                cpus_in(record)) {}

SoakedJob::SoakedJob(std::vector<const TrainingSample*> all, Outcomes of_experiments, std::size_t cpus)
    : soak(of_experiments.soak),
      first(*all.front()),
      stretches(std::move(all)),
      outcomes(std::move(of_experiments)) {
    if (stretches.size() > 1) stretches.erase(stretches.begin());
    timeline = timeline_of_stretches(stretches, first, soak);
    const Series& times = timeline.series.at("wall");
    controls_ = stats::regress_on(
        {timeline.signals.at("arithmetic_control_ms"), timeline.signals.at("memory_control_ms")}, times);
    sure_wall = as_timed("wall", times);
    sure_wall.unit = "ms";
    sure_step = against_controls("step", times);
    Series steps = timeline.labels;
    for (std::size_t row = 0; row < steps.size(); ++row) {
        steps[row] = static_cast<double>(stretches[row]->steps) + 1 - steps[row];
    }
    stalls = timeline.describe_stalls(sure_wall, {times, times, times, steps}, {soak.threshold});
    wall = guessed(sure_wall, times);
    step = guessed(sure_step, stats::ratios_of(times, controls_.divisor));

    symptoms.shifts = timeline.shifts(choose_periods());
    symptoms.cpus = cpus;
    const bool is_sudden = step.is_slowdown() && step.shape == SeriesShape::step;
    if (timeline.seconds.back() >= shortest_run_seconds) {
        symptoms.read_memory(timeline, {}, is_sudden ? step.onset_seconds : std::nullopt);
    }
}

SeriesReport SoakedJob::as_timed(std::string name, const Series& times) const {
    return timeline.describe(std::move(name), times, [&](const Series& seconds, const Series& known) {
        if (timeline.seconds.back() < shortest_run_seconds || !std::ranges::all_of(known, stats::is_a_time)) {
            return stats::Trend{};
        }
        return stats::find_trend(seconds, known, soak.threshold);
    });
}

SeriesReport SoakedJob::against_controls(std::string name, const Series& times) const {
    SeriesReport series = as_timed(std::move(name), stats::ratios_of(times, controls_.divisor));
    series.against =
        Named<double>{{"arithmetic control", controls_.powers[0]}, {"memory control", controls_.powers[1]}};
    return series;
}

SeriesReport SoakedJob::guessed(const SeriesReport& sure, const Series& times) const {
    if (sure.shape == SeriesShape::too_short || sure.is_slowdown() || sure.is_slow_spell()) return sure;
    const SeriesReport guess =
        timeline.describe(sure.name, times, [&](const Series& seconds, const Series& known) {
            return stats::guess_trend(seconds, known, soak.threshold);
        });
    return guess.is_slowdown() || guess.is_slow_spell() ? guess : sure;
}

Periods SoakedJob::ends() const {
    const Series& seconds = timeline.seconds;
    const std::size_t tenth = std::max<std::size_t>(seconds.size() / 10, 1);
    return {{.to = through(seconds[tenth - 1])}, {.from = seconds[seconds.size() - tenth]}};
}

Periods SoakedJob::choose_periods() const {
    Periods periods = ends();
    const SeriesReport& usual = step.is_slowdown() && (step.is_sure() || !wall.is_sure()) ? step : wall;
    const SeriesReport& series = stalls && stalls->is_slowdown() && !usual.is_sure() ? *stalls : usual;
    if (series.is_slowdown() || series.is_slow_spell()) periods.early.to = series.change.from;
    // A ramp may begin or end with the run, and one stretch is too few for a period.
    if (series.shape == SeriesShape::ramp) {
        periods.early.to = std::max(periods.early.to, ends().early.to);
    }
    if (series.is_slowdown() && series.shape == SeriesShape::step) {
        periods.late.from = std::max(periods.late.from, series.change.to);
    }
    if (series.is_slow_spell()) periods.late = {series.change.from, through(series.change.to)};
    return periods;
}

Named<Track> SoakedJob::tracks() const {
    Named<Track> all = timeline.tracks();
    for (std::size_t thread = 0; thread < first.threads.size(); ++thread) {
        const auto cpu = [&](const TrainingSample& one) {
            return thread < one.threads.size() ? one.threads[thread].cpu : std::nullopt;
        };
        all["thread_" + std::to_string(thread)] = timeline.track_of(column_of(stretches, cpu));
    }
    return all;
}

Inquiry SoakedJob::first_inquiry() const {
    const auto slowdown_of = [](const SeriesReport& series) {
        return series.is_slowdown() ? *series.ratio : 1;
    };
    return {symptoms, std::max(slowdown_of(wall), slowdown_of(step)), &outcomes, step.is_sure()};
}

}  // namespace backlash::analyzers
