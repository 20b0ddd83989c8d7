#include "analyzers/drift/watch/sampled_job.hpp"

#include <algorithm>

#include "analyzers/blame.hpp"
#include "analyzers/drift/watch/progress.hpp"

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
      new_primitives(rate_of_new_primitives(record)),
      progress(progress_in(record)),
      steps(record, progress),
      trials(record.all<LiveTrial>()) {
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
    const Periods periods{{shares_of_onset.from * onset, shares_of_onset.to * onset},
                          {.from = seconds() - late_share * (seconds() - onset)}};
    Symptoms symptoms{timeline.shifts(periods), plan.machine.cpus.size()};
    using Stack = SampledSteps::Stack;
    const auto is_collecting = [](const Stack& stack) { return stack.kind->is_collecting.has_value(); };
    // An experiment may have taken up all of the job's end.
    const Period sampled_late{.from =
                                  steps.spans.empty() ? 0 : (1 - late_share) * steps.spans.back().seconds};
    if (const auto late = steps.share_of(is_collecting, sampled_late)) {
        symptoms.shifts["gc_share"] = {steps.share_of(is_collecting, periods.early).value_or(0), *late};
    }
    symptoms.creation_share =
        steps.share_of([](const Stack& stack) { return stack.creates_primitive(); }, sampled_late);
    symptoms.met_denormals_later = timeline.mean_of(timeline.signals.at("met_denormals"),
                                                    {onset, onset + late_share * (seconds() - onset)}) == 0;
    symptoms.new_primitives = new_primitives;
    // A trim breaks the memory's course.
    Period untrimmed = last(1 - start_share);
    for (const LiveTrial* trial : trials) {
        if (!trial->trimmed_bytes || trial->seconds < start_share * seconds()) continue;
        symptoms.trimmed_bytes = trial->trimmed_bytes;
        untrimmed = {start_share * trial->from_seconds, trial->from_seconds};
    }
    if (seconds() >= shortest_job_seconds) {
        symptoms.read_memory(timeline, untrimmed, is_sudden ? std::optional(onset) : std::nullopt);
    }
    // What malloc gives back and takes again can hide a leak.
    if (symptoms.resident && !is_growing(symptoms.resident)) {
        const Series unused =
            stats::differences_of(timeline.signals.at("held_bytes"), timeline.signals.at("in_use_bytes"));
        const auto alive = timeline.growth_of(
            stats::differences_of(timeline.signals.at("resident_bytes"), unused), untrimmed);
        const double rise = symptoms.rise_of("resident_bytes");
        const double unused_rise = symptoms.rise_of("held_bytes") - symptoms.rise_of("in_use_bytes");
        if (is_growing(alive) && rise >= decisive_share * (rise - unused_rise)) symptoms.resident = alive;
    }
    return symptoms;
}

}  // namespace backlash::analyzers
