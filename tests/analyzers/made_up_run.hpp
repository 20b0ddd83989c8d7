#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "analyzers/analysis.hpp"
#include "cases/case.hpp"

namespace backlash::analyzers {

/// Builds the record of a run that never happened, with seeded noise.
class MadeUpRun {
public:
    struct Timing {
        std::string name;
        double ms;
        std::string impl = "jit:avx2";
        std::string layout = "nChw8c";
    };
    using Timings = std::vector<Timing>;

    explicit MadeUpRun(unsigned seed = 1) : random_(seed) {}

    Samples side(const Timings& timings) {
        Samples made;
        for (const Timing& timing : timings) {
            const std::size_t colon = timing.name.find(':');
            if (colon != std::string::npos) made.plan[timing.name.substr(0, colon)].reorders = {"weights"};
            if (colon == std::string::npos && timing.name != timed::step) {
                made.plan[timing.name] = {timing.impl, timing.layout};
            }
            Turns& turns = made.turns[timing.name];
            for (int round = 0; round < rounds; ++round) {
                turns.ms.push_back(timing.ms * std::exp(noise * std::normal_distribution()(random_)));
            }
            turns.min_ms = std::ranges::min(turns.ms);
        }
        return made;
    }

    Measurement& measure(const std::string& id, const Timings& timings, std::int64_t repeats = 1) {
        plan.cases.push_back({.id = id, .repeats = repeats});
        base_ = timings;
        return std::get<Measurement>(
            entries.emplace_back(Measurement{.index = plan.cases.size() - 1, .own = side(timings)}));
    }

    /// A trial of the last case, in which the passes that are given differ.
    Trial& screen(const Change& change, const Timings& differing, Purpose purpose = Purpose::screen) {
        Timings changed = base_;
        for (const Timing& timing : differing) {
            std::erase_if(changed, [&](const Timing& other) { return other.name == timing.name; });
            changed.push_back(timing);
        }
        return add({.purpose = purpose, .change = change, .base = side(base_), .changed = side(changed)});
    }

    Trial& confirm(const Change& change, double before_ms, double after_ms) {
        return add({.purpose = Purpose::confirm,
                    .change = change,
                    .base = side({{timed::step, before_ms}}),
                    .changed = side({{timed::step, after_ms}})});
    }

    void finish_investigation() { entries.emplace_back(Investigation{plan.cases.size() - 1}); }

    Report report() const {
        Record record{{Header{.command = "run"}, context, plan, limits}};
        record.entries.insert(record.entries.end(), entries.begin(), entries.end());
        record.entries.emplace_back(End{});
        return analyse(record);
    }

    int rounds = 15;
    double noise = 0.02;
    Context context{.machine = {.cpus = {{.number = 0}, {.number = 1, .core = 1}}},
                    .worker = {.library = {.version = "3.1.0"}},
                    .threads = 2};
    Limits limits{.peak_gflops = {{"f32", 200}}, .bandwidths = {{"memory", {}, 20}}};
    RunPlan plan;
    std::vector<Entry> entries;

private:
    Trial& add(Trial trial) {
        trial.index = plan.cases.size() - 1;
        trial.difference = 1e-6;
        return std::get<Trial>(entries.emplace_back(std::move(trial)));
    }

    std::mt19937 random_;
    Timings base_;
};

/// 222 MFLOP and 19 MB in each pass: about 1.1 ms at the made-up roofline.
inline constexpr const char* depthwise = "conv:g96mb8ic96ih56oc96kh7ph3";

}  // namespace backlash::analyzers
