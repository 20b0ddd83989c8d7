#include "analyzers/drift/symptoms.hpp"

#include <algorithm>

#include "analyzers/blame.hpp"

namespace backlash::analyzers {

double GainedTime::total_ms() const {
    double total = 0;
    for (const auto& [activity, gained] : ms) total += std::max(gained, 0.0);
    return total;
}

double GainedTime::share_of(Activity activity) const {
    return ms.contains(activity) && ms.at(activity) > 0 ? ms.at(activity) / total_ms() : 0;
}

bool GainedTime::is_mostly_in(Phase phase) const {
    return by_phase.contains(phase) && by_phase.at(phase) >= decisive_share * total_ms();
}

seen::KeptAs KeptMemory::most() const {
    const auto largest = std::ranges::max_element(shares, {}, [](const auto& one) { return one.second; });
    return {largest->first, std::min(largest->second, 1.0)};
}

void Symptoms::read_memory(const Timeline& timeline, const Period& period, std::optional<double> sudden_at) {
    constexpr double start_share = 0.2;  // in which any job grows
    const Series& resident_bytes = timeline.signals.at("resident_bytes");
    in_use = timeline.growth_of(timeline.signals.at("in_use_bytes"), period);
    held = timeline.growth_of(timeline.signals.at("held_bytes"), period);
    resident = timeline.growth_of(resident_bytes, period);
    grew_before =
        sudden_at && is_growing(timeline.growth_of(
                         resident_bytes, {std::min(period.from, start_share * *sudden_at), *sudden_at}));
}

double Symptoms::cost_of(std::string_view signal) const {
    return rise_of(signal) > 0 ? rise_of(signal) / std::max(1 - shifts.at(signal).early, rise_of(signal)) : 0;
}

bool Symptoms::has_moved_threads() const {
    constexpr double half_of_the_time = 0.5;
    return late("moved_threads") >= half_of_the_time;
}

bool Symptoms::has_more_threads() const {
    return rise_of("busy_threads") >= 1 && late("busy_threads") > static_cast<double>(cpus);
}

bool Symptoms::is_crowded() const {
    constexpr double crowded = 1.2;
    return late("threads_to_a_cpu") > crowded;
}

bool Symptoms::crowds_itself() const {
    constexpr double notable_rise = 0.4;  // three threads on two CPUs are a rise of a half
    return is_crowded() && (rise_of("threads_to_a_cpu") >= notable_rise || has_moved_threads());
}

double Symptoms::starvation() const {
    return std::max({crowds_itself() ? 0 : rise_of("waiting"), rise_of("steal"), rise_of("throttled")});
}

bool Symptoms::is_starved() const {
    constexpr double notable_starvation = 0.05;
    return starvation() >= notable_starvation;
}

bool Symptoms::grows_unused() const {
    return held && in_use && resident && !is_growing(in_use) &&
           held->grown_bytes - in_use->grown_bytes >= decisive_share * resident->grown_bytes;
}

bool Symptoms::grows_with_slowdown() const {
    // What each step keeps comes ever more slowly as the steps do, so the pace need not hold.
    const bool is_unsettled = resident && resident->growth == Growth::unsettled;
    return !grew_before && (is_growing(resident) || is_growing(in_use) || is_unsettled);
}

std::optional<seen::Denormals> Symptoms::stored_denormals() const {
    constexpr double notable_share = 0.01;
    std::optional<seen::Denormals> stored;
    for (const auto& [name, shift] : shifts) {
        if (!name.starts_with(denormals_of_group)) continue;
        if (!stored) stored.emplace();
        if (shift.late >= notable_share) stored->shares[name.substr(denormals_of_group.size())] = shift.late;
    }
    return stored;
}

std::optional<seen::Creations> Symptoms::creations() const {
    if (late("creations") <= 0) return std::nullopt;
    return seen::Creations{late("creations"), shifts.value_or("creation_share", {})};
}

}  // namespace backlash::analyzers
