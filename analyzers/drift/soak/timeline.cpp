#include "analyzers/drift/soak/timeline.hpp"

#include <algorithm>
#include <cmath>

namespace backlash::analyzers {
namespace {

/// A shared machine has slow spells as long as this, so a shorter run has no trend.
constexpr double shortest_run_seconds = 5;

std::optional<double> mean_over(const std::vector<const TrainingSample*>& stretches, const Signal& signal) {
    double sum = 0;
    double count = 0;
    for (const TrainingSample* stretch : stretches) {
        const std::optional<double> value = signal(*stretch);
        sum += value.value_or(0);
        count += value ? 1 : 0;
    }
    return count > 0 ? std::optional(sum / count) : std::nullopt;
}

}  // namespace

double full_batch_ms(const StepTimes& pace, const SoakPlan& soak) {
    return pace.step_ms * static_cast<double>(soak.job.batch) / pace.batch;
}

double phase_ms(const StepTimes& pace, const SoakPlan& soak, Phase phase) {
    double sum = 0;
    for (std::size_t i = 0; i < soak.plan.parts.size(); ++i) {
        if (soak.plan.parts[i].phase == phase) sum += pace.part_ms.at(i);
    }
    return sum * static_cast<double>(soak.job.batch) / pace.batch;
}

Timeline::Timeline(const Record& record)
    : soak_(*record.first<SoakPlan>()),
      first_(*record.first<TrainingSample>()),
      stretches_(record.all<TrainingSample>()) {
    std::int64_t done = 0;
    if (stretches_.size() > 1) {
        done = first_.steps;
        stretches_.erase(stretches_.begin());
    }
    for (const TrainingSample* stretch : stretches_) {
        seconds_.push_back(stretch->seconds);
        steps_.push_back(static_cast<double>(std::exchange(done, stretch->steps) + 1));
    }
    const Series times = series_of(step_ms());
    choose_control(times);
    wall_ = judged_or_guessed(times);
    step_ = judged_or_guessed(stats::ratios_of(times, machine_));
    choose_periods();
}

Signal Timeline::step_ms() const {
    return [this](const TrainingSample& stretch) { return full_batch_ms(stretch.pace, soak_); };
}

Series Timeline::series_of(const Signal& signal) const {
    Series values;
    for (const TrainingSample* stretch : stretches_) values.push_back(signal(*stretch).value_or(0));
    return values;
}

stats::Trend Timeline::judged(const Series& times) const {
    if (seconds_.back() < shortest_run_seconds || std::ranges::min(times) <= 0) return {};
    return stats::find_trend(seconds_, times, soak_.threshold);
}

stats::Trend Timeline::judged_or_guessed(const Series& times) const {
    const stats::Trend sure = judged(times);
    if (sure.shape == SeriesShape::too_short || sure.is_slowdown() || sure.is_slow_spell()) return sure;
    const stats::Trend guess = stats::guess_trend(seconds_, times, soak_.threshold);
    return guess.is_slowdown() || guess.is_slow_spell() ? guess : sure;
}

stats::Trend Timeline::trend_of(const Signal& time) const {
    return judged(series_of(time));
}

stats::Trend Timeline::against_controls(const Signal& time) const {
    return judged(stats::ratios_of(series_of(time), machine_));
}

// A job is bound by arithmetic, by memory or by some of each. The mix of the controls that leaves its times
// most even gives the machine all the blame that it can take.
void Timeline::choose_control(const Series& times) {
    double least = HUGE_VAL;
    for (const double arithmetic : {0.0, 0.25, 0.5, 0.75, 1.0}) {
        for (const double memory : {0.0, 0.25, 0.5, 0.75, 1.0}) {
            if (arithmetic + memory > 1) continue;
            Series machine = series_of([&](const TrainingSample& stretch) {
                return std::pow(stretch.arithmetic_ms, arithmetic) * std::pow(stretch.memory_ms, memory);
            });
            const double left = stats::unevenness(stats::ratios_of(times, machine));
            if (left < least) machine_ = std::move(machine);
            least = std::min(least, left);
        }
    }
}

void Timeline::choose_periods() {
    const bool goes_by_step = step_.is_slowdown() && (step_.is_sure() || !wall_.is_sure());
    const stats::Trend& trend = goes_by_step ? step_ : wall_;
    const std::size_t count = stretches_.size();
    const std::size_t tenth = std::max<std::size_t>(count / 10, 1);
    const auto between = [&](std::size_t from, std::size_t to) {
        return std::vector(stretches_.begin() + static_cast<std::ptrdiff_t>(from),
                           stretches_.begin() + static_cast<std::ptrdiff_t>(to));
    };
    early_ = between(0, tenth);
    late_ = between(count - tenth, count);
    if (trend.is_slowdown() || trend.is_slow_spell()) {
        early_ = between(0, std::max<std::size_t>(trend.onset, 1));
    }
    if (trend.is_slowdown()) late_ = between(std::max(trend.end, count - tenth), count);
    if (trend.is_slow_spell()) late_ = between(trend.onset, trend.end + 1);
}

SeriesReport Timeline::report_of(std::string name, const stats::Trend& trend) const {
    return stats::report_of(std::move(name), trend, seconds_, steps_);
}

SeriesReport Timeline::charted_step(std::string name, bool is_against_controls) const {
    const Series times =
        is_against_controls ? stats::ratios_of(series_of(step_ms()), machine_) : series_of(step_ms());
    const stats::Trend trend = judged(times);
    SeriesReport report = report_of(std::move(name), trend);
    stats::add_tracks(report, trend, {steps_, times});
    report.seconds = seconds_;
    report.unit = is_against_controls ? "" : "ms";
    return report;
}

Track Timeline::track_of(const Signal& signal) const {
    Track track{seconds_};
    for (const TrainingSample* stretch : stretches_) track.y.push_back(signal(*stretch).value_or(NAN));
    return track;
}

std::optional<MemoryCourse> Timeline::course_of(const Signal& bytes) const {
    const Series values = series_of(bytes);
    if (seconds_.back() < shortest_run_seconds || std::ranges::min(values) <= 0) return std::nullopt;
    return find_growth(seconds_, values);
}

std::optional<Shift> Timeline::shift_of(const Signal& signal) const {
    const auto early = mean_over(early_, signal);
    const auto late = mean_over(late_, signal);
    return early && late ? std::optional(Shift{*early, *late}) : std::nullopt;
}

}  // namespace backlash::analyzers
