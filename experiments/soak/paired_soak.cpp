#include "experiments/soak/paired_soak.hpp"

#include <fmt/core.h>

#include <cmath>
#include <random>

#include "analyzers/changes/memory_change.hpp"
#include "analyzers/changes/soak/paired_drift.hpp"
#include "base/figures.hpp"
#include "base/stopwatch.hpp"
#include "experiments/pairing/alternation.hpp"
#include "experiments/pairing/side_in_role.hpp"
#include "experiments/sides/pass_loop.hpp"
#include "experiments/sides/trainer_side.hpp"
#include "experiments/soak/interventions.hpp"
#include "experiments/soak/schedule.hpp"

namespace backlash::experiments {
namespace {

/// Long enough that the switch between the processes takes little of the time.
constexpr double soak_turn_ms = 2;
/// So that even a short soak has a course.
constexpr double fewest_stretches = 24;
/// A side against itself is unpaired, and a shared machine's spells hide less than this.
constexpr double least_lone_threshold = 0.05;

/// One side's long-lived process.
class SoakedSide : public SideInRole<SoakSide> {
public:
    SoakedSide(Whose whose, const SideFactory& factory, const PlannedCase& planned,
               std::vector<std::string> passes, bool is_trainer)
        : SideInRole(whose == Whose::base ? "base" : "new"),
          whose_(whose),
          factory_(factory),
          job_(factory.trains(planned.id) ? factory.testbed->job_for(planned.id)
                                          : Job{.cases = {{planned.id}}}),
          passes_(std::move(passes)),
          is_trainer_(is_trainer) {}

    void start(bool has_experiments) {
        on_side(role, [&] {
            if (!is_trainer_) {
                side = factory_.start_job ? factory_.start_job() : start_loop();
                return;
            }
            auto trainer = std::make_unique<TrainerSide>(*factory_.testbed, job_, true);
            worker_ = &trainer->worker();
            if (has_experiments) early_.emplace(*worker_);
            side = std::move(trainer);
        });
        pause();
    }

    SoakPlan plan_with(double threshold) const {
        return {job_, side->parts(), std::max(threshold, least_lone_threshold)};
    }

    TrainingSample take_stretch(double seconds) {
        TrainingSample stretch = on_side(role, [&] { return side->take_stretch(); });
        pause();
        stretch.seconds = seconds;
        return stretch;
    }

    /// Gives those that made it faster.
    std::vector<Intervention> run_experiments(const analyzers::PairedSoakView& soak,
                                              const Questions& questions,
                                              const std::function<void(const Entry&)>& keep,
                                              Progress& progress) {
        analyzers::SoakedJob soaked = soak.job_of(whose_, factory_.context.machine.cpus.size());
        const std::size_t index = soak.plan->index;
        std::vector<Intervention> gains;
        const auto keep_trial = [&](const SoakTrial& trial) {
            keep(PairedTrial{index, whose_, trial});
            if (analyzers::speedup_in(trial, soaked.soak).value_or(Ratio{}).low > 1) {
                gains.push_back(trial.what);
            }
        };
        const auto keep_release = [&](const MemoryTrial& trial) {
            keep(PairedTrial{index, whose_, {}, trial});
        };
        if (is_trainer_) {
            on_side(role, [&] {
                const Snapshot late(*worker_);
                intervene(*factory_.testbed, {*worker_, early_.value(), late}, soaked, questions,
                          {keep_trial, keep_release}, progress);
            });
        } else if (!questions.also.empty() ||
                   questions.slowdown.value_or(soaked.first_inquiry().slowdown) > 1) {
            progress.activity("experiment: " + name_of(Intervention::replay));
            keep_trial(replay_afresh(
                *side, [&] { return start_loop(); }, soaked));
        }
        pause();
        return gains;
    }

private:
    std::unique_ptr<PassLoop> start_loop() const {
        return std::make_unique<PassLoop>(*factory_.testbed, job_.cases.at(0).id, passes_);
    }

    Whose whose_;
    const SideFactory& factory_;
    Job job_;
    std::vector<std::string> passes_;
    bool is_trainer_;
    Worker* worker_ = nullptr;
    std::optional<Snapshot> early_;
};

/// Evenly spread stretches of the whole run so far, in memory that does not grow with it.
class ThinnedStretches {
public:
    void add(const PairedStretch& stretch) {
        constexpr std::size_t most = 1024;
        if (seen_++ % stride_ == 0) kept_.push_back(stretch);
        if (kept_.size() < most) return;
        std::size_t place = 0;
        std::erase_if(kept_, [&](const PairedStretch& /*one*/) { return place++ % 2 == 1; });
        stride_ *= 2;
    }

    analyzers::PairedSoakView view(const PairedSoakPlan& plan) const { return {plan, kept_}; }

private:
    std::vector<PairedStretch> kept_;
    std::size_t seen_ = 0;
    std::size_t stride_ = 1;
};

/// Of the side that grew more.
double growth_between(const PairedStretch& from, const PairedStretch& to) {
    const auto growth_of = [&](TrainingSample PairedStretch::*side) {
        return (to.*side).allocator.resident_bytes.value_or(0) -
               (from.*side).allocator.resident_bytes.value_or(0);
    };
    return std::max(growth_of(&PairedStretch::base), growth_of(&PairedStretch::new_));
}

bool are_both_trainers(const PairSource& source, const std::string& id) {
    return source.base.trains(id) ||
           (source.base.info.kind == SideKind::onednn && source.new_.info.kind == SideKind::onednn);
}

class PairedSoak {
public:
    PairedSoak(const PairSource& source, const ComparePlan& plan, const PairedSoakRequest& request,
               const std::function<void(const Entry&)>& keep, Progress& progress)
        : machine_(source.new_.context.machine),
          compare_(plan),
          planned_(plan.cases.at(request.index)),
          request_(request),
          keep_(keep),
          progress_(progress),
          base_(Whose::base, source.base, planned_, request.passes, are_both_trainers(source, planned_.id)),
          new_(Whose::new_, source.new_, planned_, request.passes, are_both_trainers(source, planned_.id)) {}

    void run() {
        progress_.activity(planned_.id + ": setting up the soak");
        const bool base_is_first = std::random_device()() % 2 == 0;
        (base_is_first ? base_ : new_).start(request_.has_experiments);
        (base_is_first ? new_ : base_).start(request_.has_experiments);
        const double threshold = planned_.threshold.value_or(compare_.threshold);
        plan_ = {request_.index, base_.plan_with(threshold), new_.plan_with(threshold)};
        if (plan_.base.plan.parts.size() != plan_.new_.plan.parts.size()) {
            throw MeasurementError("the two sides' steps have different parts");
        }
        keep_(plan_);
        bool is_whole = false;
        try {
            is_whole = train();
        } catch (const JobEnded& end) {
            progress_.note(std::string("The soak is short: ") + end.what());
        }
        if (request_.has_experiments && compare_.base.kind != SideKind::command) run_experiments(is_whole);
    }

private:
    /// False if it stopped early.
    bool train() {
        constexpr double first_look_seconds = 5;
        constexpr double between_looks = 1.25;  // as a factor
        const Stopwatch watch;
        // The first round is cold, and a stretch by itself. The next finds how long a step takes.
        const PairedStretch first = take_stretch(0, 1, watch);
        PairedStretch last = take_stretch(0, 1, watch);
        const int repeats =
            repeats_within(soak_turn_ms / std::min(last.base.pace.step_ms, last.new_.pace.step_ms));
        const double room_bytes = analyzers::room_to_grow(machine_);
        PairedStretch before = first;
        for (double next_look = first_look_seconds; watch.ms() < request_.ms;) {
            // A large leak must have enough stretches for a verdict before it has used the room.
            const double ms_of_room = 1000 * (last.new_.seconds - before.new_.seconds) * room_bytes /
                                      std::max(growth_between(before, last), 1.0);
            const double ms =
                std::min(stretch_ms_after(watch.seconds(), static_cast<double>(to_line(last).size())),
                         std::min(request_.ms, ms_of_room) / fewest_stretches);
            before = std::exchange(last, take_stretch(ms, repeats, watch));
            progress_.activity(fmt::format("{}: soak, about {} left  step {}  {}", planned_.id,
                                           clock_time(std::max(request_.ms - watch.ms(), 0.0) / 1000),
                                           last.new_.steps, change_text(std::exp(last.log_ratio))));
            if (growth_between(first, last) > room_bytes) return false;
            if (!request_.stops_early || watch.seconds() < next_look) continue;
            next_look = between_looks * watch.seconds();
            if (analyzers::may_stop_early(kept_.view(plan_), compare_, request_.is_known_slower)) {
                return false;
            }
        }
        return true;
    }

    PairedStretch take_stretch(double ms, int repeats, const Stopwatch& since_start) {
        Samples before;
        Samples after;
        Alternation alternation({.repeats = repeats, .keeps_order = true});
        alternation.add(base_, before, {timed::step});
        alternation.add(new_, after, {timed::step});
        for (const Stopwatch watch; alternation.rounds() == 0 || watch.ms() < ms;) alternation.time_round();
        base_.pause();
        new_.pause();

        const Turns& base = before.turns.at(timed::step);
        const Turns& changed = after.turns.at(timed::step);
        const double seconds = std::round(since_start.ms()) / 1000;
        PairedStretch stretch{request_.index, base_.take_stretch(seconds), new_.take_stretch(seconds),
                              rounded(analyzers::typical_log_ratio(base.ms, changed.ms))};
        for (std::size_t part = 0; part < base.part_ms.size(); ++part) {
            stretch.part_log_ratios.push_back(
                rounded(analyzers::log_ratio_of_part(base.part_ms[part], changed.part_ms[part])));
            stretch.usual_part_ms.push_back(rounded(stats::median(base.part_ms[part])));
        }
        keep_(stretch);
        kept_.add(stretch);
        return stretch;
    }

    void run_experiments(bool is_whole) {
        const analyzers::PairedSoakView soak = kept_.view(plan_);
        const PassChange drift = analyzers::PairedDrift(soak, compare_).change;
        const auto memory = analyzers::memory_change_in(soak, compare_);
        const auto ask = [&](SoakedSide& side, const Questions& questions) {
            return side.run_experiments(soak, questions, keep_, progress_);
        };
        // What helps the side that drifts is tried on the other too, since it may help both.
        std::vector<Intervention> gains;
        if (drift.verdict == Verdict::faster) gains = ask(base_, {1 / drift.ratio});
        if (drift.verdict == Verdict::slower) {
            gains = ask(new_, {drift.ratio});
        } else if (!gains.empty() || (memory && memory->verdict == MemoryVerdict::more)) {
            ask(new_, {1, std::exchange(gains, {})});
        }
        // The base's own course tells what both share, which matters little once the new side has failed.
        if (is_whole && drift.verdict != Verdict::faster) {
            ask(base_, {.also = gains, .replays_first = true});
        } else if (!gains.empty()) {
            ask(base_, {1, gains});
        }
    }

    const Machine& machine_;
    const ComparePlan& compare_;
    const PlannedCase& planned_;
    const PairedSoakRequest& request_;
    const std::function<void(const Entry&)>& keep_;
    Progress& progress_;
    SoakedSide base_;
    SoakedSide new_;
    PairedSoakPlan plan_;
    ThinnedStretches kept_;
};

}  // namespace

void soak_pair(const PairSource& source, const ComparePlan& plan, const PairedSoakRequest& request,
               const std::function<void(const Entry&)>& keep, Progress& progress) {
    PairedSoak(source, plan, request, keep, progress).run();
}

}  // namespace backlash::experiments
