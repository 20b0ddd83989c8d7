#include "experiments/pairing/alternation.hpp"

#include <algorithm>
#include <cmath>

#include "base/stopwatch.hpp"

namespace backlash::experiments {
namespace {

/// A turn's first execution finds another pass's data in the caches, so a turn has a few. But the longer it
/// is, the less of the machine's noise it shares with its partner.
constexpr double shortest_turn_ms = 2;
constexpr double longest_turn_ms = 40;
constexpr double executions_of_slowest = 3;
/// Reorders are only added up, so they get less of the time.
constexpr double share_for_reorders = 0.2;

}  // namespace

void Alternation::add(Side& side, Samples& samples, const std::vector<std::string>& passes) {
    for (const std::string& pass : passes) {
        samples.turns[pass] = {};  // now, so that they keep their order
        if (rules_.keeps_costs) samples.turns[pass].costs.emplace();
        const auto keep = [&samples, pass](const TurnSample& sample, int repeats) {
            samples.turns[pass].add(sample);
            samples.turns[pass].repeats = repeats;
        };
        passes_.push_back({&side, pass, keep, {.repeats = rules_.repeats.value_or(1)}});
    }
    follow_process_of(side);
}

void Alternation::add_steps(Side& side, std::vector<TurnSample>& samples) {
    const auto keep = [&samples](const TurnSample& sample, int /*repeats*/) { samples.push_back(sample); };
    passes_.push_back({&side, timed::step, keep, {.repeats = rules_.repeats.value_or(1)}});
    follow_process_of(side);
}

void Alternation::follow_process_of(Side& side) {
    if (Process* process = side.next_process(); process != nullptr && !processes_.contains(process)) {
        processes_.emplace(process, ProcessUse{probes::WaitTimer(process->id())});
    }
}

std::vector<TurnSample> Alternation::take_turn(const TimedPass& pass) {
    follow_process_of(*pass.side);
    Process* const active = pass.side->next_process();
    for (const auto& [process, use] : processes_) {
        if (process != active) process->stop();
    }
    std::optional<probes::WaitTimer> waits;
    if (rules_.keeps_costs && active != nullptr) waits.emplace(active->id());
    const Stopwatch watch;
    std::vector<TurnSample> samples = pass.side->take_turn(pass.name, pass.turns.repeats);
    if (active != nullptr) {
        processes_.at(active).active_ms += watch.ms();
        ++processes_.at(active).turns;
    }
    if (waits) samples.front().waited_ms = waits->total_ms();
    return samples;
}

void Alternation::choose_repeats() {
    double slowest = 0;
    for (const TimedPass& pass : passes_) slowest = std::max(slowest, pass.turns.min_ms);
    const double turn_ms = std::clamp(executions_of_slowest * slowest, shortest_turn_ms, longest_turn_ms);
    for (TimedPass& pass : passes_) {
        const double share = pass.name.ends_with(timed::reorders_of("")) ? share_for_reorders : 1;
        pass.turns.repeats = repeats_within(std::round(share * turn_ms / pass.turns.min_ms));
    }
}

void Alternation::time_round() {
    // The first rounds find out how long an execution takes. After them the repeats stay fixed.
    if (!rules_.repeats && (rounds_ == 1 || rounds_ == 2)) choose_repeats();
    if (!rules_.keeps_order || rounds_ == 0) std::ranges::shuffle(passes_, random_);
    std::vector<std::vector<TurnSample>> round;
    round.reserve(passes_.size());
    for (const TimedPass& pass : passes_) round.push_back(take_turn(pass));
    for (std::size_t i = 0; i < round.size(); ++i) {
        for (const TurnSample& sample : round[i]) {
            passes_[i].turns.add(sample);
            passes_[i].keep(sample, passes_[i].turns.repeats);
        }
    }
    ++rounds_;
}

std::optional<double> Alternation::waiting() const {
    std::optional<double> worst;
    for (const auto& [process, use] : processes_) {
        worst = std::max(worst, use.waits.share_of(use.active_ms, use.turns));
    }
    return worst;
}

int repeats_within(double executions) {
    constexpr double most_repeats = 500;
    return static_cast<int>(std::clamp(executions, 1.0, most_repeats));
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
