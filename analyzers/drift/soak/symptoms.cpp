#include "analyzers/drift/soak/symptoms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analyzers/drift/system_signals.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

constexpr double notable_denormal_share = 0.01;
constexpr double notable_starvation = 0.05;

std::optional<double> value_in(const Named<double>& values, const std::string& name) {
    return values.contains(name) ? std::optional(values.at(name)) : std::nullopt;
}

Signal of_worst_thread(const std::function<std::optional<double>(const ThreadSample&)>& read) {
    return [=](const TrainingSample& stretch) {
        std::optional<double> worst;
        for (const ThreadSample& thread : stretch.threads) worst = std::max(worst, read(thread));
        return worst;
    };
}

std::optional<double> instructions_per_cycle(const TrainingSample& stretch) {
    ProbeReading reading;
    for (const ThreadSample& thread : stretch.threads) {
        reading.threads.push_back({.counters = thread.counters});
    }
    return value_in(reading.totals(), "ipc");
}

std::vector<std::vector<int>> masks_in(const TrainingSample& stretch) {
    std::vector<std::vector<int>> masks;
    for (const ThreadSample& thread : stretch.threads) masks.push_back(thread.allowed_cpus);
    return masks;
}

std::set<int> cpus_in(const TrainingSample& stretch) {
    std::set<int> cpus;
    for (const ThreadSample& thread : stretch.threads) {
        cpus.insert(thread.allowed_cpus.begin(), thread.allowed_cpus.end());
    }
    return cpus;
}

/// Whether some mask has fewer CPUs than there are threads confined to it.
bool is_crowded(const TrainingSample& stretch) {
    const auto masks = masks_in(stretch);
    return std::ranges::any_of(masks, [&](const std::vector<int>& mask) {
        const auto is_within = [&](const std::vector<int>& other) {
            return std::ranges::includes(mask, other);
        };
        return !mask.empty() && std::ranges::count_if(masks, is_within) > std::ssize(mask);
    });
}

std::optional<std::string> denormals_in(const Timeline& timeline, const Named<Shift>& shifts) {
    std::vector<std::string> places;
    for (const std::string& group : timeline.first().denormals.names()) {
        const Shift* share = shifts.find("denormal_" + group);
        if (share == nullptr || share->late < notable_denormal_share) continue;
        const std::string owner = group.ends_with("moment") ? "optimiser's " : "";
        places.push_back(fmt::format("{} of the {}{}", percent(share->late), owner, spaced(group)));
    }
    if (!places.empty()) return "denormals make up " + listed(places);
    // Looped cases have only the threads' flags, which a single denormal sets.
    const Shift* flagged = shifts.find("met_denormals");
    if (timeline.first().denormals.empty() && flagged != nullptr && flagged->late > 0.5 &&
        timeline.has_slowed()) {
        return "the threads compute with denormals";
    }
    return std::nullopt;
}

}  // namespace

Named<Signal> signals_of(const Timeline& timeline) {
    const SoakPlan& soak = timeline.soak();
    Named<Signal> signals{
        {"arithmetic_control_ms", &TrainingSample::arithmetic_ms},
        {"memory_control_ms", &TrainingSample::memory_ms},
        {"waiting", of_worst_thread(&ThreadSample::waiting)},
        {"migrations", of_worst_thread(&ThreadSample::migrations)},
        {"allowed_cpus", [](const TrainingSample& one) { return static_cast<double>(cpus_in(one).size()); }},
        {"creations", &TrainingSample::creations},
        {"creation_share",
         [&soak](const TrainingSample& one) {
             return phase_ms(one.pace, soak, Phase::creation) / full_batch_ms(one.pace, soak);
         }},
        {"ipc", instructions_per_cycle},
        {"flushes_denormals", of_worst_thread(&ThreadSample::flushes_denormals)},
        {"met_denormals", of_worst_thread(&ThreadSample::met_denormals)}};
    add_system_signals<TrainingSample>(signals);
    for (const std::string& group : timeline.first().denormals.names()) {
        signals["denormal_" + group] = [=](const TrainingSample& one) {
            return value_in(one.denormals, group);
        };
    }
    return signals;
}

Symptoms::Symptoms(const Timeline& timeline) {
    const Named<Signal> signals = signals_of(timeline);
    for (const auto& [name, signal] : signals) {
        if (const auto shift = timeline.shift_of(signal)) shifts[name] = *shift;
    }
    in_use = timeline.course_of(signals.at("in_use_bytes"));
    held = timeline.course_of(signals.at("held_bytes"));
    resident = timeline.course_of(signals.at("resident_bytes"));
    denormals = denormals_in(timeline, shifts);

    const TrainingSample& late = *timeline.late()[timeline.late().size() / 2];
    threads_share_cpus = is_crowded(late);
    if (masks_in(late) != masks_in(timeline.first())) {
        moved_threads =
            fmt::format("the threads' affinity changed, and {} may run on {}",
                        counted(late.threads.size(), "thread"), counted(cpus_in(late).size(), "CPU"));
    }
    if (const double creations = shifts.at("creations").late; creations > 0) {
        creation = fmt::format("each step creates {:.0f} primitives, which takes {} of it", creations,
                               percent(shifts.at("creation_share").late));
    }
}

double Symptoms::rise_of(std::string_view signal) const {
    const Shift* shift = shifts.find(signal);
    return shift != nullptr ? shift->late - shift->early : 0;
}

double Symptoms::starvation() const {
    const bool waits_for_itself = threads_share_cpus && moved_threads;
    return std::max({waits_for_itself ? 0 : rise_of("waiting"), rise_of("steal"), rise_of("throttled")});
}

bool Symptoms::is_starved() const {
    return starvation() >= notable_starvation;
}

std::vector<Intervention> interventions_for(const Timeline& timeline, const Symptoms& symptoms) {
    const bool slowed = timeline.has_slowed();
    const bool has_state = !timeline.soak().job.model.empty();
    std::vector<Intervention> wanted;
    const auto want = [&](Intervention what, bool is_wanted) {
        if (is_wanted) wanted.push_back(what);
    };
    want(Intervention::pin, symptoms.moved_threads.has_value());
    want(Intervention::fixed_shapes, symptoms.creation.has_value());
    want(Intervention::flush, symptoms.denormals.has_value());
    // Denormals can build up in the first second, before the series has an early level.
    want(Intervention::rewind, has_state && (slowed || symptoms.denormals));
    want(Intervention::replay, slowed);
    want(Intervention::restart, slowed && (timeline.step().is_sure() || is_growing(symptoms.resident)));
    want(Intervention::trim, slowed && is_growing(symptoms.resident));
    return wanted;
}

}  // namespace backlash::analyzers
