#include "experiments/soak/soak.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/stopwatch.hpp"
#include "experiments/soak/interventions.hpp"
#include "experiments/soak/schedule.hpp"

namespace backlash::experiments {
namespace {

constexpr double forecast_after_seconds = 1.5;
constexpr double plant_after_share = 1.0 / 3;

/// Plenty to see, and never a danger to the machine.
double heap_bytes_per_step(const Testbed& testbed, const TrainingSample& last, double seconds_left) {
    constexpr double mebibyte = 1 << 20;
    const double total =
        std::min(400 * mebibyte, testbed.context().machine.available_bytes.value_or(HUGE_VAL) / 4);
    return std::min(4 * mebibyte, total / seconds_left) * last.pace.step_ms / 1000;
}

class Soak {
public:
    Soak(const Testbed& testbed, const SoakSettings& settings, Recorder& recorder, Progress& progress)
        : testbed_(testbed),
          settings_(settings),
          recorder_(recorder),
          progress_(progress),
          worker_(testbed.start_worker()) {
        worker_->set_patience(testbed_.training_patience_ms());
    }

    void run() {
        progress_.activity("setting up the job");
        const SoakPlan plan{settings_.job, worker_->ask(request::Train{settings_.job}), settings_.threshold};
        recorder_.add(plan);
        const Snapshot early(*worker_);
        train(plan);
        const Snapshot late(*worker_);
        if (settings_.experiments) run_experiments(early, late);
        neighbour_.reset();
        progress_.activity("testing the model");
        if (const auto accuracy = worker_->ask(request::Evaluate{late.id()}).accuracy) {
            recorder_.add(Evaluation{*accuracy});
        }
    }

private:
    void run_experiments(const Snapshot& early, const Snapshot& late) {
        const Record record = recorder_.record();
        analyzers::SoakedJob soaked(record);
        const auto keep = [&](const auto& trial) { recorder_.add(trial); };
        intervene(testbed_, {*worker_, early, late}, soaked, {}, {keep, keep}, progress_);
    }

    void train(const SoakPlan& plan) {
        Schedule schedule(settings_.length, plan);
        std::optional<Fault> pending = settings_.fault;
        bool has_forecast = false;
        bool has_warned = false;
        for (const Stopwatch watch; !schedule.is_over();) {
            const request::Steps limits = schedule.next_stretch();
            worker_->set_patience(limits.ms + testbed_.training_patience_ms());
            TrainingSample stretch = worker_->ask(limits);
            stretch.seconds = std::round(watch.ms()) / 1000;
            recorder_.add(stretch);
            schedule.advance(stretch);
            if ((stretch.seconds >= forecast_after_seconds || schedule.is_over()) &&
                !std::exchange(has_forecast, true)) {
                progress_.note(schedule.forecast());
            }
            if (recorder_.failure() && !std::exchange(has_warned, true)) {
                progress_.note("warning: the record can no longer be written: " + *recorder_.failure());
            }
            if (pending && schedule.share_done() >= plant_after_share && !schedule.is_over()) {
                progress_.note(
                    fmt::format("Planting the fault '{}' after step {}.", name_of(*pending), stretch.steps));
                plant({*std::exchange(pending, std::nullopt),
                       heap_bytes_per_step(testbed_, stretch, schedule.seconds_left())});
            }
            progress_.activity(schedule.status());
        }
    }

    void plant(const request::Plant& request) {
        if (request.fault == Fault::neighbour) neighbour_ = testbed_.start_worker(1);
        (neighbour_ ? neighbour_ : worker_)->ask(request);
    }

    const Testbed& testbed_;
    const SoakSettings& settings_;
    Recorder& recorder_;
    Progress& progress_;
    std::unique_ptr<Worker> worker_;
    std::unique_ptr<Worker> neighbour_;
};

}  // namespace

void run_soak(const Testbed& testbed, const SoakSettings& settings, Recorder& recorder, Progress& progress) {
    progress.activity("measuring the machine's limits");
    recorder.add(testbed.measure_limits());
    try {
        Soak(testbed, settings, recorder, progress).run();
    } catch (const std::runtime_error& failure) {
        recorder.add(Omission{.error = failure.what()});
    }
}

}  // namespace backlash::experiments
