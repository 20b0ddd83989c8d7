#include "analyzers/drift/watch/sampled_job.hpp"

#include <algorithm>

namespace backlash::analyzers {
namespace {

/// A job that is ending frees its memory and stops its threads, which says nothing about its work.
std::vector<const ProcessSample*> without_ending(std::vector<const ProcessSample*> samples) {
    constexpr double longest_ending_seconds = 3;
    constexpr double longest_ending_share = 0.1;
    constexpr double notable_drop = 1.01;
    if (samples.empty()) return samples;
    const auto resident = [](const ProcessSample* sample) {
        return sample->allocator.resident_bytes.value_or(0);
    };
    const double end = samples.back()->seconds;
    const double from = end - std::min(longest_ending_share * end, longest_ending_seconds);
    auto peak = samples.rbegin();
    for (auto sample = peak; sample != samples.rend() && (*sample)->seconds >= from; ++sample) {
        if (resident(*sample) > resident(*peak)) peak = sample;
    }
    if (resident(*peak) > notable_drop * resident(samples.back())) samples.erase(peak.base(), samples.end());
    return samples;
}

}  // namespace

std::optional<double> waiting_share(const ProcessSample& sample) {
    if (!sample.waiting || sample.busy_threads <= 0) return std::nullopt;
    return *sample.waiting / (*sample.waiting + sample.running);
}

SampledJob::SampledJob(const Record& record)
    : plan(*record.first<WatchPlan>()), samples(without_ending(record.all<ProcessSample>())) {
    using Value = std::optional<double>;
    timeline = timeline_of(
        samples,
        {{"threads", &ProcessSample::threads},
         {"busy_threads", &ProcessSample::busy_threads},
         {"allowed_cpus",
          [](const ProcessSample& one) { return one.busy_threads > 0 ? Value(one.allowed_cpus) : Value(); }},
         {"threads_to_a_cpu",
          [](const ProcessSample& one) {
              return one.crowd.threads / static_cast<double>(one.crowd.cpus.size());
          }},
         {"cpus_in_use", &ProcessSample::running},
         {"waiting", waiting_share},
         {"ipc", &ProcessSample::ipc},
         {"met_denormals", &ProcessSample::met_denormals},
         {"flushes_denormals", &ProcessSample::flushing}});
}

Symptoms SampledJob::symptoms_at(double onset, bool is_sudden) const {
    // The start of a job, when it loads its libraries and data, looks like a leak.
    constexpr double shortest_job_seconds = 4;
    constexpr double start_share = 0.2;
    // Progress is printed late, so the early period ends a little before the onset.
    constexpr Period shares_of_onset{0.5, 0.95};
    constexpr double late_share = 1.0 / 3;  // of the time after it
    Symptoms symptoms{timeline.shifts({{shares_of_onset.from * onset, shares_of_onset.to * onset},
                                       {.from = seconds() - late_share * (seconds() - onset)}}),
                      plan.machine.cpus.size()};
    if (seconds() >= shortest_job_seconds) {
        symptoms.read_memory(timeline, last(1 - start_share),
                             is_sudden ? std::optional(onset) : std::nullopt);
    }
    return symptoms;
}

}  // namespace backlash::analyzers
