#pragma once

#include <cmath>
#include <functional>
#include <random>

#include "analyzers/analysis.hpp"

namespace backlash::analyzers {

/// One side of a model with two layers, whose step takes 10 ms.
struct MadeUpModel {
    using Course = std::function<double(double seconds)>;

    Course late_ms = [](double) { return 0; };  // that the second layer's backward pass loses
    Course kept_bytes = [](double) { return 0; };
    double rotating_ms = 0;  // lost in another part each step

    static MadeUpModel decaying(double share_in_a_minute) {
        return {[=](double seconds) { return 10 * share_in_a_minute * seconds / 60; }};
    }
    /// It takes 50 steps a second.
    MadeUpModel& leaking(double bytes_per_step) {
        kept_bytes = [=](double seconds) { return 50 * bytes_per_step * seconds; };
        return *this;
    }
};

/// Two sides on a machine whose speed wanders by a fifth.
class MadeUpPair {
public:
    explicit MadeUpPair(unsigned seed = 1) : random_(seed) {}

    ComparePlan plan{.cases = {{.id = "mlp"}}, .passes = 1, .threshold = 0.01, .duration_ms = 60'000};

    Pair pair(const MadeUpModel& base, const MadeUpModel& changed) {
        Pair made{.base = {.parts = parts()}, .new_ = {.parts = parts()}, .difference = 0, .seconds = 0.4};
        for (std::size_t round = 0; round < 15; ++round) {
            const double machine = wander();
            made.base.side.turns[timed::step].add({pace_of(base, 0, machine, round)});
            made.new_.side.turns[timed::step].add({pace_of(changed, 0, machine, round)});
        }
        return made;
    }

    WholeSoak soak(const MadeUpModel& base, const MadeUpModel& changed, double seconds = 60) {
        constexpr double rounds = 12;  // in a stretch
        const SoakPlan own{{.model = "mlp"}, {parts()}};
        WholeSoak whole{{0, own, own}};
        for (std::int64_t count = 1; static_cast<double>(count) <= 4 * seconds; ++count) {
            const double now = static_cast<double>(count) / 4;
            const double machine = wander();
            const auto stretch_of = [&](const MadeUpModel& model) {
                const double bytes = 100e6 + model.kept_bytes(now);
                return TrainingSample{
                    .seconds = now,
                    .steps = count * 25 / 2,
                    .pace = pace_of(model, now, machine, 0, rounds),
                    .allocator = {"glibc", bytes, bytes, 4096 * std::ceil(bytes / 4096), bytes},
                    .threads = {{.cpu = 0, .allowed_cpus = {0}, .waiting = 0}}};
            };
            PairedStretch& stretch =
                whole.stretches.emplace_back(PairedStretch{0, stretch_of(base), stretch_of(changed)});
            stretch.log_ratio = std::log(stretch.new_.pace.step_ms / stretch.base.pace.step_ms);
            stretch.usual_part_ms = stretch.base.pace.part_ms;
            for (std::size_t part = 0; part < parts().size(); ++part) {
                stretch.part_log_ratios.push_back(
                    std::log(stretch.new_.pace.part_ms[part] / stretch.base.pace.part_ms[part]));
            }
        }
        return whole;
    }

    /// Rounds in which the intervention makes the step that much faster.
    SoakTrial trial(Intervention what, double speedup) {
        SoakTrial made{what};
        for (int round = 0; round < 60; ++round) {
            made.base.push_back({pace_of({}, 0, speedup, 0)});
            made.changed.push_back({pace_of({}, 0, 1, 0)});
        }
        return made;
    }

    Record record(const MadeUpModel& base, const MadeUpModel& changed, const WholeSoak& whole) {
        Record made{{Header{.command = "compare"}, plan}};
        for (int i = 0; i < 12; ++i) made.entries.emplace_back(pair(base, changed));
        made.entries.emplace_back(whole.plan);
        made.entries.insert(made.entries.end(), whole.stretches.begin(), whole.stretches.end());
        made.entries.insert(made.entries.end(), whole.trials.begin(), whole.trials.end());
        made.entries.emplace_back(End{});
        return made;
    }

    Report compare(const MadeUpModel& base, const MadeUpModel& changed, double seconds = 60) {
        return analyse(record(base, changed, soak(base, changed, seconds)));
    }

private:
    static std::vector<Part> parts() {
        return {{"dense1", Phase::forward, "ip:a", "fwd"},
                {"dense2", Phase::forward, "ip:b", "fwd"},
                {"dense2", Phase::backward, "ip:b", "bwd"},
                {"dense1", Phase::backward, "ip:a", "bwd"},
                {"adam", Phase::update}};
    }

    double normal() { return std::normal_distribution()(random_); }
    double wander() { return std::exp(level_ = 0.98 * level_ + 0.04 * normal()); }

    StepTimes pace_of(const MadeUpModel& model, double seconds, double machine, std::size_t round,
                      double rounds = 1) {
        StepTimes pace{0, {2, 1, 2 + model.late_ms(seconds), 4, 1}};
        pace.part_ms[round % pace.part_ms.size()] += model.rotating_ms;
        for (double& ms : pace.part_ms) {
            pace.step_ms += ms *= machine * std::exp(0.01 * normal() / std::sqrt(rounds));
        }
        return pace;
    }

    std::mt19937 random_;
    double level_ = 0;
};

}  // namespace backlash::analyzers
