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
    const double end = samples.back()->seconds;
    const double from = end - std::min(longest_ending_share * end, longest_ending_seconds);
    auto peak = samples.rbegin();
    for (auto sample = peak; sample != samples.rend() && (*sample)->seconds >= from; ++sample) {
        if (resident_in(*sample) > resident_in(*peak)) peak = sample;
    }
    if (resident_in(*peak) > notable_drop * resident_in(samples.back())) {
        samples.erase(peak.base(), samples.end());
    }
    return samples;
}

/// The lowest rate in some spans of the last half, so that one validation at the end does not count.
/// Nothing where the trace cannot tell whether the caches are at rest.
std::optional<double> rate_of_new_primitives(const Record& record) {
    constexpr std::size_t spans = 4;
    const auto* trace = record.first<Trace>();
    if (trace == nullptr || !(trace->wall_ms > 0)) return std::nullopt;
    const double end = *trace->wall_ms / 1000;
    const double width = end / 2 / spans;
    Series counts(spans);
    for (const LoggedCase* logged : record.all<LoggedCase>()) {
        for (const auto& [name, pass] : logged->passes) {
            const double from_end = pass.seconds.empty() ? -1 : (end - pass.seconds.front()) / width;
            if (from_end >= 0 && from_end < spans) ++counts[static_cast<std::size_t>(from_end)];
        }
    }
    const double fewest = std::ranges::min(counts);
    return fewest == 0 && trace->repeated_creations > trace->creations / 2 ? std::nullopt
                                                                           : std::optional(fewest / width);
}

}  // namespace

std::optional<double> waiting_share(const ProcessSample& sample) {
    if (!sample.waiting || sample.busy_threads <= 0) return std::nullopt;
    return *sample.waiting / (*sample.waiting + sample.running);
}

SampledJob::SampledJob(const Record& record)
    : plan(*record.first<WatchPlan>()),
      samples(without_ending(record.all<ProcessSample>())),
      new_primitives(rate_of_new_primitives(record)) {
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
    symptoms.met_denormals_later = timeline.mean_of(timeline.signals.at("met_denormals"),
                                                    {onset, onset + late_share * (seconds() - onset)}) == 0;
    symptoms.new_primitives = new_primitives;
    if (seconds() >= shortest_job_seconds) {
        symptoms.read_memory(timeline, last(1 - start_share),
                             is_sudden ? std::optional(onset) : std::nullopt);
    }
    return symptoms;
}

}  // namespace backlash::analyzers
