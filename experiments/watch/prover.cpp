#include "experiments/watch/prover.hpp"

#include <unistd.h>

#include <cmath>

#include "analyzers/drift/live_trials.hpp"
#include "base/figures.hpp"

namespace backlash::experiments {

void Prover::note_pace(double seconds) {
    constexpr std::int64_t fewest_steps = 3;
    const std::int64_t steps = plan_.steps;
    if (paced_steps_ > 0 && !trial_ && (seconds < paced_at_ + 1 || steps < paced_steps_ + fewest_steps)) {
        return;
    }
    if (paced_steps_ > 0 && !trial_) {
        step_ms_ = 1000 * (seconds - paced_at_) / static_cast<double>(steps - paced_steps_);
    }
    paced_at_ = seconds;
    paced_steps_ = steps;
}

bool Prover::begin_trial(Intervention what, double seconds) {
    constexpr double share_of_time = 0.2;  // for each suspect
    constexpr double seconds_in_advance = 2;
    constexpr double rounds_that_can_tell = 7;
    constexpr double longest_trim_seconds = 60;
    constexpr double settling_ms = 8;     // for the other threads to follow
    constexpr double long_step_ms = 100;  // beside which that is nothing
    if (what == Intervention::trim) {
        board_.trim_round = board_.round + 1;
        usual_end_ = deadline_ = seconds + longest_trim_seconds;
        return true;
    }
    if (!step_ms_) return false;
    const auto steps_in = [&](double ms) { return static_cast<int>(std::ceil(ms / *step_ms_)); };
    plan_.lead_in = *step_ms_ < long_step_ms ? steps_in(settling_ms) : 0;
    plan_.timed_steps = steps_in(std::clamp(seconds, 15.0, 500.0));
    // Each turn must have its collections.
    if (const auto between = static_cast<int>(plan_.steps_between_collections);
        what == Intervention::freeze && between > 0) {
        plan_.timed_steps = between * ((plan_.timed_steps + between - 1) / between);
    }
    const double round_seconds = 2 * static_cast<double>(plan_.steps_in_a_turn()) * *step_ms_ / 1000;
    const double seconds_left = seconds_in_advance + share_of_time * seconds - spent_seconds_[what];
    const double rounds = std::min<double>(seconds_left / round_seconds, probes::TrialPlan::most_rounds);
    // One that is over before it can tell only wastes the time of the next.
    constexpr double least_seconds = 2;
    if (rounds < rounds_that_can_tell || seconds_left < least_seconds) return false;
    plan_.what = what;
    plan_.rounds = std::min(static_cast<int>(2 * rounds), probes::TrialPlan::most_rounds);
    usual_end_ = seconds + seconds_left;
    plan_.longest_turn_ns = std::llround(1e9 * (2 * round_seconds + 1));
    plan_.order = random_();
    plan_.is_refused = false;
    sched_getaffinity(0, sizeof plan_.cpus, &plan_.cpus);
    plan_.first_step = plan_.steps + 1 + steps_in(settling_ms);
    constexpr double patience = 3;
    deadline_ = seconds + patience * (rounds * round_seconds + 1);
    return true;
}

void Prover::take(const probes::Letter& turn) {
    const auto timed = turn.item<probes::TimedTurn>();
    if (!trial_ || timed.first_step != plan_.first_step || timed.ns <= 0) return;
    if (!witness_) witness_ = turn.content.process;
    if (witness_ != turn.content.process) return;
    const auto before = std::exchange(last_turn_, timed);
    if (timed.turn % 2 == 0 || !before || before->turn + 1 != timed.turn) return;
    for (const probes::TimedTurn& one : {*before, timed}) {
        (plan_.is_on_in(one.turn) ? trial_->trial.changed : trial_->trial.base)
            .push_back({{rounded(static_cast<double>(one.ns) / 1e6 / plan_.timed_steps)}});
    }
    gain_ = analyzers::speedup_in(*trial_);
}

void Prover::take(const ProcessSample& sample, Recorder& recorder) {
    // The job needs some of what it gave back again at once.
    constexpr double seconds_to_settle = 1;

    if (!trial_ || trial_->trial.what != Intervention::trim) return;
    const double bytes = sample.allocator.resident_bytes.value_or(0);
    if (!untrimmed_) untrimmed_ = {bytes, sample.seconds, plan_.steps};
    if (sample.seconds >= untrimmed_->seconds + seconds_to_settle &&
        (plan_.steps == 0 || plan_.steps > untrimmed_->steps + 1)) {
        trial_->trimmed_bytes = std::max(untrimmed_->bytes - bytes, 0.0);
        end_trial(sample.seconds, recorder);
    }
}

void Prover::advance(double seconds, Recorder& recorder) {
    note_pace(seconds);
    if (trial_) {
        const bool is_over =
            plan_.first_step != 0 &&
            (plan_.is_refused || plan_.steps > plan_.first_step + 2 * plan_.steps_in_a_turn() * plan_.rounds);
        const bool is_promising = !gain_ || gain_->ratio >= 1 + threshold_;
        if (is_over || seconds > (is_promising ? deadline_ : usual_end_) ||
            analyzers::is_decided(gain_, threshold_)) {
            end_trial(seconds, recorder);
        }
        return;
    }
    for (const Intervention what : suspects_) {
        if (seconds < next_seconds_[what] || seconds < last_end_ + 1 || !begin_trial(what, seconds)) continue;
        trial_ = {.from_seconds = seconds, .trial = {what}};
        return;
    }
}

void Prover::end_trial(double seconds, Recorder& recorder) {
    constexpr double later = 1.5;  // since a suspect's cost may grow
    if (!trial_) return;
    SoakTrial& trial = trial_->trial;
    if (plan_.first_step != 0 && plan_.is_refused) {
        trial.dropped = trial.what == Intervention::threads
                            ? "it has one OpenMP thread, or would compile anew"
                            : "that needs PyTorch's steps, and a job that freezes nothing itself";
    } else if (trial.what == Intervention::threads) {
        trial_->threads = plan_.threads;
    }
    plan_.first_step = 0;
    // The step that is under way may yet have the change.
    trial_->seconds = last_end_ = seconds + step_ms_.value_or(0) / 1000;
    spent_seconds_[trial.what] += seconds - trial_->from_seconds;
    next_seconds_[trial.what] = trial.dropped ? HUGE_VAL : later * seconds;
    recorder.add(*std::exchange(trial_, {}));
    gain_.reset();
    last_turn_.reset();
    witness_.reset();
    untrimmed_.reset();
}

}  // namespace backlash::experiments
