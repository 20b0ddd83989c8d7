#pragma once

#include <cmath>
#include <functional>
#include <random>

#include "analyzers/analysis.hpp"

namespace backlash::analyzers {

/// A minute of a job with a 4 ms step, on a machine with 2% of noise.
class MadeUpSoak {
public:
    static constexpr double mebibyte = 1 << 20;

    /// `age` changes each stretch of the last two thirds, and is told how many seconds of those have passed.
    explicit MadeUpSoak(const std::function<void(TrainingSample&, double)>& age) {
        record_.entries = {
            Header{.command = "soak"},
            Context{.machine = {.cpus = {{0}, {1}}, .available_bytes = 1000 * mebibyte}, .threads = 2},
            SoakPlan{
                {.model = "mlp"},
                {{{"dense", Phase::forward}, {"adam", Phase::update}, {"creation", Phase::creation}}, 1000}}};
        for (std::int64_t i = 0; i < 240; ++i) {
            TrainingSample stretch{.seconds = static_cast<double>(i) / 4,
                                   .steps = 1 + 60 * i,
                                   .pace = pace(1),
                                   .loss = 1,
                                   .arithmetic_ms = 0.1 * noise(),
                                   .memory_ms = 0.1 * noise(),
                                   .denormals = {{"first_moment", 0}},
                                   .allocator = {"glibc", 100 * mebibyte, 100 * mebibyte, 100 * mebibyte},
                                   .threads = {{0, {0}, 0}, {1, {1}, 0}},
                                   .system = {0, 0, 0, 0}};
            if (stretch.seconds >= 20) age(stretch, stretch.seconds - 20);
            record_.entries.emplace_back(stretch);
        }
    }

    static void slow_down(TrainingSample& stretch, double factor) { lengthen_update(stretch.pace, factor); }

    MadeUpSoak& tried(Intervention what, double speedup, double waiting = 0) {
        SoakTrial trial{.what = what};
        for (int round = 0; round < 40; ++round) {
            trial.base.push_back({pace(speedup), waiting});
            trial.changed.push_back({pace(1), waiting});
        }
        return with(trial);
    }

    MadeUpSoak& with(const Entry& entry) {
        record_.entries.push_back(entry);
        return *this;
    }

    const Record& record() const { return record_; }
    Report report() const { return analyse(record_); }

private:
    double noise() { return std::exp(0.02 * std::normal_distribution()(random_)); }

    static void lengthen_update(StepTimes& pace, double factor) {
        pace.part_ms[1] += pace.step_ms * (factor - 1);
        pace.step_ms *= factor;
    }

    StepTimes pace(double factor) {
        const double half = 2 * noise();
        StepTimes made{2 * half, {half, half, 0}};
        lengthen_update(made, factor);
        return made;
    }

    Record record_;
    std::mt19937 random_{1};
};

}  // namespace backlash::analyzers
