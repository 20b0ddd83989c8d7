#include "analyzers/drift/watch/process_samples.hpp"

#include <algorithm>

#include "analyzers/drift/system_signals.hpp"

namespace backlash::analyzers {
namespace {

/// The start of a job, when it loads its libraries and data, looks like a leak.
constexpr double shortest_job_seconds = 4;

Named<ProcessSamples::Signal> sample_signals() {
    using Value = std::optional<double>;
    Named<ProcessSamples::Signal> signals{
        {"threads", &ProcessSample::threads},
        {"busy_threads", &ProcessSample::busy_threads},
        {"allowed_cpus",
         [](const ProcessSample& one) { return one.busy_threads > 0 ? Value(one.allowed_cpus) : Value(); }},
        {"threads_to_a_cpu",
         [](const ProcessSample& one) {
             return one.crowd.cpus.empty()
                        ? Value()
                        : Value(one.crowd.threads / static_cast<double>(one.crowd.cpus.size()));
         }},
        {"cpus_in_use", &ProcessSample::running},
        {"waiting", waiting_share},
        {"ipc", &ProcessSample::ipc},
        {"met_denormals", &ProcessSample::met_denormals},
        {"flushes_denormals", &ProcessSample::flushing}};
    add_system_signals<ProcessSample>(signals);
    return signals;
}

}  // namespace

std::optional<double> waiting_share(const ProcessSample& sample) {
    if (!sample.waiting || sample.busy_threads <= 0) return std::nullopt;
    return *sample.waiting / (*sample.waiting + sample.running);
}

ProcessSamples::ProcessSamples(const Record& record)
    : plan_(*record.first<WatchPlan>()), samples_(record.all<ProcessSample>()) {
    double before = 0;
    for (const ProcessSample* sample : samples_) {
        if (!(sample->seconds >= std::exchange(before, sample->seconds))) {
            throw std::invalid_argument("the glances are out of order");
        }
    }
    // A job that is ending frees its memory and stops its threads, which says nothing about its work.
    const double ending = seconds() - std::min(seconds() / 10, 3.0);
    const auto resident = [&](std::size_t back) {
        return samples_[samples_.size() - back]->allocator.resident_bytes.value_or(0);
    };
    std::size_t peak = 1;
    for (std::size_t back = 1; back <= samples_.size() && samples_[samples_.size() - back]->seconds >= ending;
         ++back) {
        if (resident(back) > resident(peak)) peak = back;
    }
    if (!samples_.empty() && resident(peak) > 1.01 * resident(1)) samples_.resize(samples_.size() + 1 - peak);
    resident_ = course_of(&AllocatorState::resident_bytes);
}

std::optional<double> ProcessSamples::mean_of(const Signal& signal, double from, double to) const {
    Series values;
    for (const ProcessSample* sample : samples_) {
        if (sample->seconds < from || sample->seconds > to) continue;
        if (const auto value = signal(*sample); value && std::isfinite(*value)) values.push_back(*value);
    }
    return values.empty() ? std::nullopt : std::optional(stats::mean(values));
}

Named<Shift> ProcessSamples::shifts_at(double onset) const {
    Named<Shift> shifts;
    for (const auto& [name, signal] : sample_signals()) {
        const auto early = mean_of(signal, onset * 0.5, onset * 0.95);
        const auto late = mean_of(signal, seconds() - (seconds() - onset) / 3, seconds());
        if (early && late) shifts[name] = {*early, *late};
    }
    return shifts;
}

Named<Track> ProcessSamples::tracks() const {
    Named<Track> tracks;
    for (const auto& [name, signal] : sample_signals()) {
        Track& track = tracks[name];
        for (const ProcessSample* sample : samples_) {
            track.x.push_back(sample->seconds);
            track.y.push_back(signal(*sample).value_or(NAN));
        }
    }
    return tracks;
}

std::optional<MemoryCourse> ProcessSamples::course_of(std::optional<double> AllocatorState::*amount,
                                                      std::optional<double> until) const {
    const double end = until.value_or(seconds());
    Series times;
    Series bytes;
    for (const ProcessSample* sample : samples_) {
        // The first fifth is left to the job's start.
        if (!(sample->allocator.*amount) || sample->seconds < end / 5 || sample->seconds > end) continue;
        times.push_back(sample->seconds);
        bytes.push_back(*(sample->allocator.*amount));
    }
    if (seconds() < shortest_job_seconds || times.size() < 8) return std::nullopt;
    return find_growth(times, bytes);
}

}  // namespace backlash::analyzers
