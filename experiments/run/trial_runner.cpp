#include "experiments/run/trial_runner.hpp"

#include <algorithm>

#include "analyzers/gaps/rounds.hpp"
#include "base/stopwatch.hpp"
#include "experiments/pairing/alternation.hpp"
#include "experiments/run/screening.hpp"
#include "records/samples/sketch.hpp"

namespace backlash::experiments {
namespace {

/// One more than an interval needs, since the first round is often warm-up.
constexpr std::size_t fewest_rounds = stats::fewest_for_interval + 1;
/// From nine rounds on, an interval survives one outlier on each side.
constexpr std::size_t confirming_rounds = 10;
constexpr std::size_t most_rounds = 40;
constexpr double usual_trial_ms = 250;

/// Whether the trial is evidence even if the change is slower.
bool is_wanted_whole(const Trial& trial) {
    return trial.purpose != Purpose::screen || trial.change.threads == 1;
}

std::vector<std::string> what_to_time(Purpose purpose, const Named<PassPlan>& plan) {
    if (purpose == Purpose::reproduce) return {pass::fwd};
    if (purpose == Purpose::sweep) return plan.names();
    if (purpose == Purpose::screen) return passes_and_reorders(plan);
    return {timed::step};
}

}  // namespace

TrialRunner::TrialRunner(const Testbed& testbed, const Case& layer, std::size_t index, std::vector<Gap> gaps,
                         Recorder& recorder, Progress& progress)
    : testbed_(testbed),
      layer_(layer),
      index_(index),
      gaps_(std::move(gaps)),
      recorder_(recorder),
      progress_(progress) {}

Worker& TrialRunner::base_worker() {
    if (!base_) {
        std::unique_ptr<Worker> fresh = testbed_.set_up(layer_.id);
        const Stopwatch watch;
        fresh->first_run();
        base_step_ms_ = watch.ms();
        base_outputs_ = fresh->digest();
        base_ = std::move(fresh);
    }
    return *base_;
}

Trial TrialRunner::run(Purpose purpose, const Change& change) {
    progress_.activity((purpose == Purpose::confirm ? "confirming: " : "trying: ") + change.summary);
    if (purpose == Purpose::confirm) base_.reset();
    Trial trial{.index = index_, .purpose = purpose, .change = change};
    try {
        carry_out(trial);
    } catch (const Unsupported& reason) {
        trial.dropped = reason.what();
        trial.failed = is_memory_obstacle(reason.what());
    } catch (const MeasurementError& error) {
        trial.dropped = error.what();
        trial.failed = true;
        base_.reset();  // it may be the one that failed
    }
    if (trial.dropped) trial.base.turns = trial.changed.turns = {};
    recorder_.add(trial);
    return trials_.emplace_back(analyzers::without_warmup(trial));
}

void TrialRunner::carry_out(Trial& trial) {
    base_worker().pause();
    trial.base.plan = base_->plan();
    const std::unique_ptr<Worker> changed =
        testbed_.set_up(layer_.with(trial.change.options).id, trial.change.threads);
    trial.changed.plan = changed->plan();
    trial.dropped = reason_to_drop(layer_, trial, trials_);
    if (trial.dropped) return;

    // Some implementations take minutes. A first run also generates code, hence the two seconds.
    const double slack = is_wanted_whole(trial) ? 10.0 * testbed_.context().threads : 5;
    if (trial.purpose != Purpose::sweep) changed->set_patience(slack * base_step_ms_ + 2000);
    try {
        changed->first_run();
        time_rounds(trial, *changed);
    } catch (const Overdue&) {
        trial.dropped = "it is many times slower than the case as it is";
        base_.reset();  // it may be the one that is overdue
        return;
    }
    if (trial.purpose != Purpose::sweep && analyzers::rounds_of(trial.base) >= fewest_rounds) {
        changed->set_patience(100 * base_step_ms_ + 60'000);
        trial.difference = relative_difference(base_outputs_, changed->digest());
    }
}

void TrialRunner::time_rounds(Trial& trial, Worker& changed) {
    Alternation alternation;
    alternation.add(*base_, trial.base, what_to_time(trial.purpose, trial.base.plan));
    alternation.add(changed, trial.changed, what_to_time(trial.purpose, trial.changed.plan));
    const std::size_t needed = trial.purpose == Purpose::confirm ? confirming_rounds : fewest_rounds;
    const Stopwatch watch;
    while (alternation.rounds() < needed ||
           (watch.ms() < usual_trial_ms && alternation.rounds() < most_rounds)) {
        alternation.time_round();
        // Rounds of a small case cost little, and its first ones are all warm-up.
        if (!is_wanted_whole(trial) && watch.ms() > usual_trial_ms / 2 && !is_promising(trial, gaps_)) break;
    }
    trial.waiting = alternation.waiting();
}

}  // namespace backlash::experiments
