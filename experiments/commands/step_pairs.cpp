#include "experiments/commands/step_pairs.hpp"

#include "experiments/pairing/alternation.hpp"

namespace backlash::experiments {

StepPair::StepPair(JobPrograms programs, Launch launch, Rules rules, HeapLuck& luck)
    : programs_(std::move(programs)),
      launch_(std::move(launch)),
      rules_(rules),
      luck_(luck),
      present_{&entrants_.front(), &entrants_.back()} {
    // Which is started first decides whose memory lies where.
    if (std::random_device()() % 2 == 0) std::ranges::reverse(present_);
    if (programs_.front()->recipe.is_one_at_a_time) {
        absent_ = present_.back();
        present_.pop_back();
    }
    start_entrants();
}

void StepPair::start_entrants() {
    using enum SteppingSide::Start;
    for (Entrant* one : present_) {
        const JobProgram& program = one == &entrants_.front() ? *programs_.front() : *programs_.back();
        one->side = on_side(one->role, [&] { return std::make_unique<SteppingSide>(program, launch_); });
    }
    std::vector<Entrant*> starting = present_;
    while (!starting.empty()) {
        std::erase_if(starting, [&](Entrant* one) {
            const SteppingSide::Start own = on_side(one->role, [&] { return one->side->follow_start(); });
            if (own == going_on) return false;
            if (start_ != going_on && (start_ == stepped) != (own == stepped)) {
                on_side(one->role, [&] {
                    one->side->job().fail(own == stepped
                                              ? "the command takes steps, and the other side's takes none"
                                              : "the command takes no step, and the other side's does");
                });
            }
            start_ = std::max(start_, own);
            return true;
        });
    }
}

std::vector<SteppingSide*> StepPair::sides() const {
    std::vector<SteppingSide*> started;
    for (const Entrant& one : entrants_) {
        if (one.side) started.push_back(one.side.get());
    }
    return started;
}

std::optional<Pair> StepPair::measure() {
    take_turns();
    if (absent_ != nullptr && !present_.front()->turns.empty()) {
        present_.front()->side.reset();
        present_ = {absent_};
        chooses_ = false;
        start_entrants();
        take_turns();
    }
    auto& [base, changed] = entrants_;
    const std::size_t rounds = std::min(base.turns.size(), changed.turns.size());
    if (rounds == 0) return std::nullopt;
    if (base.run.parts.size() != changed.run.parts.size()) {
        throw MeasurementError(
            "one side's steps are marked, and the other's are PyTorch's; mark both or neither");
    }
    for (Entrant& one : entrants_) {
        Turns& turns = one.run.side.turns[timed::step] = {.repeats = schedule_.repeats, .costs = TurnCosts{}};
        for (const TurnSample& turn : std::span(one.turns).first(rounds)) {
            turns.add(turn);
            turns.add_parts(turn);
        }
    }
    return Pair{.base = base.run,
                .new_ = changed.run,
                .pacing = Pacing::steps,
                .profiles = {{timed::step, {base.code, changed.code}}}};
}

void StepPair::take_turns() {
    const auto end_profiles = [&] {
        for (Entrant* one : present_) {
            if (one->code.samples == 0) one->code = one->side->end_profile();
        }
    };
    try {
        warm_up();
        settle_heap();
        even_out();
        time_steps();
        end_profiles();
        time_layers();
    } catch (const JobEnded&) {
        end_profiles();
    }
    for (Entrant* one : present_) {
        one->run.parts = one->side->parts().parts;
        one->run.job = one->side->run();
        one->run.job->kept_heap = keeps_heap_;
    }
}

double StepPair::untimed_round(int repeats) {
    double step_ms = HUGE_VAL;
    for (Entrant* one : present_) {
        step_ms = std::min(step_ms, one->take_turn(timed::step, repeats).front().pace.step_ms);
    }
    return step_ms;
}

/// Both take the same steps, so that they meet the same batches.
void StepPair::warm_up() {
    constexpr std::size_t fewest_turns = 2;
    constexpr double least_ms = 120;
    constexpr double turn_ms = 10;
    for (const int steps : schedule_.warmup) untimed_round(steps);
    double done_ms = 0;
    for (int steps = 1; chooses_ && (schedule_.warmup.size() < fewest_turns || done_ms < least_ms) &&
                        present_.front()->side->steps() + steps <= rules_.all_steps / 4;) {
        const double step_ms = untimed_round(schedule_.warmup.emplace_back(steps));
        done_ms += steps * step_ms;
        steps = static_cast<int>(std::clamp(std::round(turn_ms / step_ms), 1.0, 4.0 * steps));
        schedule_.repeats = steps;
        for (Entrant* one : present_) {
            if (schedule_.warmup.size() == 1) one->heap_use = one->side->heap_use();
        }
    }
    if (chooses_) allow_for_loaders();
}

void StepPair::allow_for_loaders() {
    constexpr int most_in_a_burst = 16;
    int burst = 0;
    for (Entrant* one : present_) {
        // A helper's sleep ends while it is stopped, and the next steps would find its work done for nothing.
        const auto helpers = static_cast<int>(one->side->sleeping_helpers());
        if (helpers > 0) schedule_.lead_in = std::max(schedule_.lead_in, helpers + 1);
        burst = std::clamp(one->side->awaited_children(), burst, most_in_a_burst);
    }
    schedule_.repeats = std::max({schedule_.repeats, 2 * schedule_.lead_in, 2 * burst});
    // Or the typical turn would hold none of the waits.
    if (burst > 0) schedule_.repeats -= schedule_.repeats % burst;
}

HeapLuck::Advice StepPair::heap_advice() {
    const auto later_use = [](const Entrant& one) {
        const HeapUse all = one.side->heap_use();
        return HeapUse{all.large_bytes - one.heap_use.large_bytes,
                       all.page_faults - one.heap_use.page_faults};
    };
    if (absent_ != nullptr || programs_.front()->recipe.is_only_timed) return HeapLuck::Advice::leave_it;
    return luck_.advice_after(later_use(entrants_[0]), later_use(entrants_[1]));
}

void StepPair::settle_heap() {
    using enum HeapLuck::Advice;
    // Drawing again must not take much of the budget.
    const bool starts_soon = watch_.ms() < rules_.allowance_ms;
    HeapLuck::Advice advice = heap_advice();
    for (; advice == draw_again && starts_soon; advice = heap_advice()) {
        for (Entrant* one : present_) one->side.reset();
        schedule_ = {};
        watch_ = {};
        start_entrants();
        warm_up();
    }
    keeps_heap_ = advice == keep_heap;
    if (keeps_heap_) {
        constexpr int steps_to_fill_it = 2;
        for (Entrant* one : present_) one->side->keep_heap();
        untimed_round(steps_to_fill_it);
    }
}

void StepPair::even_out() {
    // The cores of a shared machine differ in speed from moment to moment.
    const bool pins = rules_.cpu && std::ranges::all_of(
                                        present_, [](Entrant* one) { return one->side->job().is_serial(); });
    const bool is_dense =
        rules_.seeks_small_functions && absent_ == nullptr && std::ranges::all_of(present_, [](Entrant* one) {
            return one->side->is_python() && !one->side->often_waits();
        });
    for (Entrant* one : present_) {
        if (is_dense) one->side->job().sampler().sample_densely();
        if (pins) one->side->job().pin_to(*rules_.cpu);
        if (rules_.cpu && !pins) one->side->set_home(*rules_.cpu);
        one->side->set_lead_in(schedule_.lead_in);
        one->side->begin_profile();
    }
}

void StepPair::time_steps() {
    constexpr std::size_t fewest_rounds = 3;
    constexpr double least_ms = 500;
    // Somewhat longer than starting took, so that neither the turns nor the number of pairs goes short.
    constexpr double for_each_of_start = 1.5;
    const double start_ms = watch_.ms();
    const double usual_ms =
        std::max({std::min(for_each_of_start * start_ms, for_each_of_start * rules_.allowance_ms - start_ms),
                  start_ms / 2, least_ms});
    const double ms = std::max(usual_ms, rules_.long_ms * static_cast<double>(present_.size()));
    Alternation alternation({.repeats = schedule_.repeats, .keeps_order = true});
    for (Entrant* one : present_) alternation.add_steps(*one, one->turns);
    const auto leaves_steps_for_layers = [&] {
        constexpr std::int64_t steps_for_layers = 4;
        const SteppingSide& side = *present_.front()->side;
        return !side.has_layers() ||
               side.steps() + schedule_.lead_in + schedule_.repeats + steps_for_layers < rules_.all_steps;
    };
    for (const Stopwatch watch;
         chooses_ ? alternation.rounds() < fewest_rounds || (watch.ms() < ms && leaves_steps_for_layers())
                  : alternation.rounds() < schedule_.rounds;) {
        alternation.time_round();
        if (chooses_) schedule_.rounds = alternation.rounds();
        for (Entrant* one : present_) {
            if (rules_.long_ms > 0) {
                one->run.memory[timed::step].add(one->side->steps(), one->side->memory().value());
            }
        }
    }
}

/// Apart from the rest, since the hooks would be timed too.
void StepPair::time_layers() {
    constexpr std::size_t rounds_for_each = 8;
    constexpr std::size_t fewest_rounds = 2;
    constexpr std::size_t most_rounds = 16;
    if (!std::ranges::all_of(present_, [](const Entrant* one) { return one->side->has_layers(); })) return;
    for (Entrant* one : present_) {
        one->side->set_lead_in(0);
        one->side->time_layers();
    }
    const std::size_t rounds =
        std::clamp(schedule_.rounds * schedule_.repeats / rounds_for_each, fewest_rounds, most_rounds);
    for (std::size_t round = 0; round <= rounds; ++round) untimed_round(1);
}

}  // namespace backlash::experiments
