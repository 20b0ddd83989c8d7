#include "analyzers/watch/glances.hpp"

#include <algorithm>

#include "analyzers/system_signals.hpp"

namespace backlash {
namespace {

/// The start of a job, when it loads its libraries and data, looks like a leak.
constexpr double shortest_job_seconds = 4;

Named<Glances::Signal> glance_signals() {
    using Value = std::optional<double>;
    Named<Glances::Signal> signals{
        {"threads", &Glance::threads},
        {"busy_threads", &Glance::busy_threads},
        {"allowed_cpus",
         [](const Glance& one) { return one.busy_threads > 0 ? Value(one.allowed_cpus) : Value(); }},
        {"threads_to_a_cpu",
         [](const Glance& one) {
             return one.crowd.cpus.empty()
                        ? Value()
                        : Value(one.crowd.threads / static_cast<double>(one.crowd.cpus.size()));
         }},
        {"cpus_in_use", &Glance::running},
        {"waiting", waiting_share},
        {"ipc", &Glance::ipc},
        {"met_denormals", &Glance::met_denormals},
        {"flushes_denormals", &Glance::flushing}};
    add_system_signals<Glance>(signals);
    return signals;
}

}  // namespace

std::optional<double> waiting_share(const Glance& glance) {
    if (!glance.waiting || glance.busy_threads <= 0) return std::nullopt;
    return *glance.waiting / (*glance.waiting + glance.running);
}

Glances::Glances(const Record& record) : plan_(*record.first<WatchPlan>()), glances_(record.all<Glance>()) {
    double before = 0;
    for (const Glance* glance : glances_) {
        if (!(glance->seconds >= std::exchange(before, glance->seconds))) {
            throw std::invalid_argument("the glances are out of order");
        }
    }
    // A job that is ending frees its memory and stops its threads, which says nothing about its work.
    const double ending = seconds() - std::min(seconds() / 10, 3.0);
    const auto resident = [&](std::size_t back) {
        return glances_[glances_.size() - back]->allocator.resident_bytes.value_or(0);
    };
    std::size_t peak = 1;
    for (std::size_t back = 1; back <= glances_.size() && glances_[glances_.size() - back]->seconds >= ending;
         ++back) {
        if (resident(back) > resident(peak)) peak = back;
    }
    if (!glances_.empty() && resident(peak) > 1.01 * resident(1)) glances_.resize(glances_.size() + 1 - peak);
    resident_ = course_of(&AllocatorState::resident_bytes);
}

std::optional<double> Glances::mean_of(const Signal& signal, double from, double to) const {
    Series values;
    for (const Glance* glance : glances_) {
        if (glance->seconds < from || glance->seconds > to) continue;
        if (const auto value = signal(*glance); value && std::isfinite(*value)) values.push_back(*value);
    }
    return values.empty() ? std::nullopt : std::optional(mean(values));
}

Named<Shift> Glances::shifts_at(double onset) const {
    Named<Shift> shifts;
    for (const auto& [name, signal] : glance_signals()) {
        const auto early = mean_of(signal, onset * 0.5, onset * 0.95);
        const auto late = mean_of(signal, seconds() - (seconds() - onset) / 3, seconds());
        if (early && late) shifts[name] = {*early, *late};
    }
    return shifts;
}

Named<Track> Glances::tracks() const {
    Named<Track> tracks;
    for (const auto& [name, signal] : glance_signals()) {
        Track& track = tracks[name];
        for (const Glance* glance : glances_) {
            track.x.push_back(glance->seconds);
            track.y.push_back(signal(*glance).value_or(NAN));
        }
    }
    return tracks;
}

std::optional<MemoryCourse> Glances::course_of(std::optional<double> AllocatorState::*amount,
                                               std::optional<double> until) const {
    const double end = until.value_or(seconds());
    Series times;
    Series bytes;
    for (const Glance* glance : glances_) {
        // The first fifth is left to the job's start.
        if (!(glance->allocator.*amount) || glance->seconds < end / 5 || glance->seconds > end) continue;
        times.push_back(glance->seconds);
        bytes.push_back(*(glance->allocator.*amount));
    }
    if (seconds() < shortest_job_seconds || times.size() < 8) return std::nullopt;
    return find_growth(times, bytes);
}

}  // namespace backlash
