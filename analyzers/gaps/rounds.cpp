#include "analyzers/gaps/rounds.hpp"

#include <algorithm>

#include "stats/warmup.hpp"

namespace backlash::analyzers {
namespace {

void drop_rounds(Samples& side, std::size_t count) {
    for (const std::string& name : side.turns.names()) {
        Series& ms = side.turns[name].ms;
        ms.erase(ms.begin(), ms.begin() + static_cast<std::ptrdiff_t>(std::min(count, ms.size())));
    }
}

std::size_t affordable(std::size_t warmup, const Samples& side) {
    return std::min(warmup, rounds_of(side) - std::min(rounds_of(side), stats::fewest_for_interval));
}

void add_to(Series& sums, const Series& terms) {
    if (sums.empty()) sums.resize(terms.size());
    for (std::size_t i = 0; i < std::min(sums.size(), terms.size()); ++i) sums[i] += terms[i];
}

}  // namespace

std::size_t rounds_of(const Samples& side) {
    return side.turns.empty() ? 0 : side.turns.begin()->second.ms.size();
}

std::size_t warmup_rounds(const Samples& side) {
    std::size_t rounds = 0;
    for (const auto& [name, turns] : side.turns) rounds = std::max(rounds, stats::warmup_length(turns.ms));
    return rounds;
}

std::size_t warmup_rounds(const Measurement& measurement) {
    return std::max(warmup_rounds(measurement.own), measurement.twin ? warmup_rounds(*measurement.twin) : 0);
}

Measurement without_warmup(Measurement measurement) {
    const std::size_t count = affordable(warmup_rounds(measurement), measurement.own);
    drop_rounds(measurement.own, count);
    if (measurement.twin) drop_rounds(*measurement.twin, count);
    return measurement;
}

Trial without_warmup(Trial trial) {
    const std::size_t count =
        affordable(std::max(warmup_rounds(trial.base), warmup_rounds(trial.changed)), trial.base);
    drop_rounds(trial.base, count);
    drop_rounds(trial.changed, count);
    return trial;
}

Series with_reorders(const Samples& side, const std::string& pass) {
    Series ms = side.turns.at(pass).ms;
    if (const Turns* reorders = side.turns.find(timed::reorders_of(pass))) add_to(ms, reorders->ms);
    return ms;
}

Series whole_step(const Samples& side) {
    if (const Turns* step = side.turns.find(timed::step)) return step->ms;
    Series ms;
    for (const auto& [name, turns] : side.turns) add_to(ms, turns.ms);
    return ms;
}

}  // namespace backlash::analyzers
