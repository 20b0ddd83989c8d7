#include "experiments/soak/interventions.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "analyzers/drift/causes/causes.hpp"
#include "base/stopwatch.hpp"
#include "experiments/pairing/alternation.hpp"
#include "experiments/sides/training.hpp"
#include "probes/machine/system.hpp"

namespace backlash::experiments {
namespace {

constexpr double training_turn_ms = 12;
/// Long enough for the scheduler to stop favouring a process that has just woken.
constexpr double starved_turn_ms = 50;
constexpr double trial_budget_ms = 4000;
/// A trial of steps so long that it has no interval by then is given up.
constexpr double longest_trial_ms = 120'000;
constexpr double warming_ms = 2000;
/// A process has a speed of its own, so no one fresh process stands for all.
constexpr std::size_t fresh_processes = 3;

bool is_fresh(Intervention what) {
    return what == Intervention::restart || what == Intervention::replay || what == Intervention::trim;
}

std::int64_t steps_in_a_turn(const analyzers::SoakedJob& soaked) {
    return std::llround(std::ceil((soaked.symptoms.is_starved() ? starved_turn_ms : training_turn_ms) /
                                  soaked.stretches.back()->pace.step_ms));
}

class Intervener {
public:
    Intervener(const Testbed& testbed, const AgedJob& job, const analyzers::SoakedJob& soaked)
        : testbed_(testbed), job_(job), soak_(soaked.soak) {
        const double step_ms = soaked.stretches.back()->pace.step_ms;
        base_ = {.snapshot = job.late.id(),
                 // The first step finds cold caches, and denormals that flushing has not met yet.
                 .warmup_steps = step_ms < 50 ? 1 : 0,
                 .steps = steps_in_a_turn(soaked)};
        // The old process has long had every shape in its cache, if they fit.
        if (soak_.job.vary_shapes) {
            warming_steps_ =
                std::min<std::int64_t>(2 * soak_.job.batch, std::llround(std::ceil(warming_ms / step_ms)));
        }
        const auto each = soaked.first.allocator.resident_bytes;
        if (const auto available = probes::available_memory(); available && each) {
            fresh_count_ =
                std::min(fresh_count_, static_cast<std::size_t>(std::max(*available, 0.0) / (1.5 * *each)));
        }
    }

    SoakTrial run(Intervention what) {
        SoakTrial trial{.what = what};
        try {
            if (what == Intervention::trim) trim();
            if (is_fresh(what)) start_fresh();
            time_rounds(trial);
        } catch (const std::runtime_error& error) {
            trial.dropped = error.what();
            fresh_.clear();
        }
        return trial;
    }

    MemoryTrial release() {
        const request::Release everything{.primitives = true, .free_memory = true};
        if (!memory_) trim();
        memory_->without_cache = job_.worker.ask(everything);
        try {
            start_fresh();
            pause_all();
            fresh_.front()->ask(base_);
            memory_->fresh = fresh_.front()->ask(everything);
        } catch (const std::runtime_error&) {
            fresh_.clear();  // the rest still stands
        }
        return *memory_;
    }

private:
    void trim() {
        memory_ = {job_.worker.ask(request::Release{}),
                   job_.worker.ask(request::Release{.free_memory = true})};
    }

    void start_fresh() {
        if (fresh_count_ == 0) throw Unsupported("a second process would not fit in memory");
        while (fresh_.size() < fresh_count_) {
            pause_all();
            fresh_.push_back(testbed_.start_worker());
            fresh_.back()->set_patience(job_.worker.patience_ms());
            fresh_.back()->ask(request::Train{soak_.job});
            fresh_.back()->ask(request::Resume{.snapshot = base_.snapshot, .steps = warming_steps_});
        }
    }

    void pause_all() {
        job_.worker.pause();
        for (const auto& worker : fresh_) worker->pause();
    }

    TrainingSide side_with(Intervention what) const {
        request::Resume changed = base_;
        if (what == Intervention::rewind || what == Intervention::replay) changed.snapshot = job_.early.id();
        changed.flush = what == Intervention::flush;
        changed.pin = what == Intervention::pin;
        changed.fixed_shapes = what == Intervention::fixed_shapes;
        if (!is_fresh(what)) return {{&job_.worker}, changed};
        std::vector<Worker*> workers;
        workers.reserve(fresh_.size());
        for (const auto& worker : fresh_) workers.push_back(worker.get());
        return {workers, changed};
    }

    void time_rounds(SoakTrial& trial) {
        pause_all();
        TrainingSide base({&job_.worker}, base_);
        TrainingSide changed = side_with(trial.what);
        // The second turn finds the first one's primitives in the cache, so each round has a new order.
        Alternation alternation({.repeats = static_cast<int>(base_.steps)});
        alternation.add_steps(base, trial.base);
        alternation.add_steps(changed, trial.changed);
        for (const Stopwatch watch; !is_done(trial, watch.ms());) alternation.time_round();
        base_.shape_seed = base.shape_seed();
    }

    /// It stops on the interval's width, and not on which side of the threshold that lies.
    bool is_done(const SoakTrial& trial, double spent_ms) const {
        if (trial.base.size() < analyzers::fewest_soak_rounds) {
            if (spent_ms >= longest_trial_ms) throw Unsupported("the steps are too long for enough turns");
            return false;
        }
        const Ratio speedup = analyzers::speedup_in(trial, soak_).value();
        const double wanted_width = std::max(soak_.threshold, std::abs(std::log(speedup.ratio))) / 2;
        return spent_ms >= trial_budget_ms || std::log(*speedup.high / *speedup.low) <= wanted_width;
    }

    const Testbed& testbed_;
    const AgedJob& job_;
    const SoakPlan& soak_;
    request::Resume base_;
    std::vector<std::unique_ptr<Worker>> fresh_;
    std::optional<MemoryTrial> memory_;
    std::size_t fresh_count_ = fresh_processes;
    std::int64_t warming_steps_ = 1;
};

}  // namespace

void intervene(const Testbed& testbed, const AgedJob& job, analyzers::SoakedJob& soaked,
               const Questions& questions, const TrialSink& sink, Progress& progress) {
    Intervener intervener(testbed, job, soaked);
    analyzers::Inquiry inquiry =
        questions.slowdown ? analyzers::Inquiry{soaked.symptoms, *questions.slowdown, &soaked.outcomes}
                           : soaked.first_inquiry();
    std::deque<SoakTrial> trials;
    const auto run = [&](Intervention what) {
        progress.activity("experiment: " + name_of(what));
        sink.trial(trials.emplace_back(intervener.run(what)));
        soaked.outcomes.trials.push_back(&trials.back());
    };
    std::ranges::for_each(questions.also, run);
    if (questions.replays_first && inquiry.has_slowed()) {
        if (soaked.outcomes.trial(Intervention::replay) == nullptr) run(Intervention::replay);
        if (!soaked.outcomes.matters(inquiry.speedup(Intervention::replay).value_or(Ratio{}))) {
            inquiry.slowdown = 1;
        }
    }
    while (const auto what = analyzers::next_experiment(inquiry)) run(*what);
    soaked.outcomes.trials.clear();
    if (!analyzers::is_growing(soaked.symptoms.resident)) return;
    progress.activity("experiment: what memory can be given back");
    sink.release(intervener.release());
}

SoakTrial replay_afresh(Side& aged, const std::function<std::unique_ptr<Side>()>& start,
                        const analyzers::SoakedJob& soaked) {
    constexpr double each_ms = trial_budget_ms / fresh_processes;
    const int steps = repeats_within(static_cast<double>(steps_in_a_turn(soaked)));
    SoakTrial trial{.what = Intervention::replay};
    try {
        for (std::size_t process = 0; process < fresh_processes; ++process) {
            aged.pause();
            const std::unique_ptr<Side> fresh = start();
            fresh->take_turn(timed::step, steps);
            Alternation alternation({.repeats = steps});
            alternation.add_steps(aged, trial.base);
            alternation.add_steps(*fresh, trial.changed);
            for (const Stopwatch watch;
                 alternation.rounds() * fresh_processes < analyzers::fewest_soak_rounds ||
                 watch.ms() < each_ms;) {
                alternation.time_round();
            }
        }
    } catch (const std::runtime_error& error) {
        trial.dropped = error.what();
    }
    return trial;
}

}  // namespace backlash::experiments
