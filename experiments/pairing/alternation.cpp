#include "experiments/pairing/alternation.hpp"

#include <algorithm>
#include <cmath>

#include "base/stopwatch.hpp"
#include "probes/machine/system.hpp"
#include "stats/statistics.hpp"

namespace backlash::experiments {
namespace {

/// A turn's first execution finds another pass's data in the caches, so a turn has a few. But the longer it
/// is, the less of the machine's noise it shares with its partner.
constexpr double shortest_turn_ms = 2;
constexpr double longest_turn_ms = 40;
constexpr double executions_of_slowest = 3;
constexpr double most_repeats = 500;

}  // namespace

void Alternation::add(Worker& worker, Samples& side, const std::vector<std::string>& passes) {
    for (const std::string& pass : passes) {
        players_.push_back({seats_.size(), pass});
        side.turns[pass].repeats = fixed_repeats_.value_or(1);
    }
    seats_.push_back({&worker, &side, probes::run_queue_ms(worker.process().id())});
}

std::vector<double> Alternation::take_turn(const TimedPassOf& player, int repeats) {
    Participant& seat = seats_[player.seat];
    for (const Participant& other : seats_) {
        if (other.worker != seat.worker) other.worker->process().stop();
    }
    const Stopwatch watch;
    std::vector<double> ms = seat.worker->time(player.pass, repeats);
    seat.active_ms += watch.ms();
    return ms;
}

void Alternation::choose_repeats() {
    const auto turns_of = [&](const TimedPassOf& player) -> Turns& {
        return seats_[player.seat].side->turns[player.pass];
    };
    double slowest = 0;
    for (const TimedPassOf& player : players_) slowest = std::max(slowest, turns_of(player).min_ms);
    const double turn_ms = std::clamp(executions_of_slowest * slowest, shortest_turn_ms, longest_turn_ms);
    for (const TimedPassOf& player : players_) {
        Turns& turns = turns_of(player);
        // Reorders are only added up, so they get less of the time.
        const double share = player.pass.ends_with(timed::reorders_of("")) ? 0.2 : 1;
        turns.repeats =
            static_cast<int>(std::clamp(std::round(share * turn_ms / turns.min_ms), 1.0, most_repeats));
    }
}

void Alternation::time_round() {
    // The first rounds find out how long an execution takes. After them the repeats stay fixed.
    if (!fixed_repeats_ && (rounds_ == 1 || rounds_ == 2)) choose_repeats();
    if (!fixed_repeats_ || rounds_ == 0) std::ranges::shuffle(players_, random_);
    for (const TimedPassOf& player : players_) {
        Turns& turns = seats_[player.seat].side->turns[player.pass];
        const std::vector<double> ms = take_turn(player, turns.repeats);
        const double fastest = std::ranges::min(ms);
        turns.min_ms = turns.ms.empty() ? fastest : std::min(turns.min_ms, fastest);
        turns.ms.push_back(stats::median(ms));
    }
    ++rounds_;
}

std::optional<double> Alternation::waiting() const {
    std::optional<double> worst;
    for (const Participant& seat : seats_) {
        const std::vector<double> waited = probes::run_queue_ms(seat.worker->process().id());
        worst = std::max(worst, probes::longest_wait(seat.waited_before_ms, waited, seat.active_ms));
    }
    return worst;
}

std::vector<std::string> passes_and_reorders(const Named<PassPlan>& plan) {
    std::vector<std::string> names;
    for (const auto& [pass, details] : plan) {
        names.push_back(pass);
        if (!details.reorders.empty()) names.push_back(timed::reorders_of(pass));
    }
    return names;
}

}  // namespace backlash::experiments
