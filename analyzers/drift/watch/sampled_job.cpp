#include "analyzers/drift/watch/sampled_job.hpp"

#include <algorithm>

#include "analyzers/blame.hpp"
#include "analyzers/drift/watch/progress.hpp"
#include "analyzers/drift/watch/trial_gains.hpp"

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

/// What malloc gives back and takes again can hide a leak, and can look like growth.
void allow_for_swings(const Timeline& timeline, const Period& judged, const Period& early,
                      Symptoms& symptoms) {
    constexpr double notable_share = 0.1;
    const Series& resident = timeline.signals.at("resident_bytes");
    const Series unused =
        stats::differences_of(timeline.signals.at("held_bytes"), timeline.signals.at("in_use_bytes"));
    const auto alive = timeline.growth_of(stats::differences_of(resident, unused), judged);
    const Series early_bytes = timeline.track_of(resident, early).y;
    if (!alive || early_bytes.empty()) return;
    const double pace = symptoms.resident->pace.value_or(0);
    if (!is_growing(symptoms.resident)) {
        for (const auto& part : {alive, symptoms.in_use}) {
            if (is_growing(part) && !is_growing(symptoms.resident) &&
                pace >= decisive_share * part->bytes_per_second) {
                symptoms.resident = part;
            }
        }
        return;
    }
    const double gained = pace * timeline.seconds.back() / 2;
    const double swing = std::ranges::max(early_bytes) - std::ranges::min(early_bytes);
    if (!is_growing(symptoms.in_use) && !is_growing(alive) && alive->pace < decisive_share * pace &&
        gained < std::max(notable_share * symptoms.late("resident_bytes"), swing)) {
        symptoms.resident->growth = Growth::unsettled;
    }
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
      trials(judged_trials(record, steps, plan.threshold)) {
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
    // An experiment moves every signal but the memory.
    const std::vector<const LiveTrial*> all_trials = record.all<LiveTrial>();
    std::vector<const ProcessSample*> clear;
    for (std::size_t row = 0; row < samples.size(); ++row) {
        if (!meets_a_trial(all_trials, timeline.seconds[row - std::min<std::size_t>(row, 1)],
                           timeline.seconds[row])) {
            clear.push_back(samples[row]);
            continue;
        }
        for (const std::string& name : timeline.signals.names()) {
            if (!name.ends_with("bytes")) timeline.signals[name][row] = NAN;
        }
    }
    samples = clear;
}

SampledJob SampledJob::up_to(double end) const {
    SampledJob job = *this;
    std::erase_if(job.samples, [&](const ProcessSample* one) { return one->seconds > end; });
    job.steps.spans.resize(steps.within({.to = end}).size());
    std::erase_if(job.timeline.seconds, [&](double one) { return one > end; });
    job.timeline.positions = job.timeline.labels = job.timeline.seconds;
    for (const std::string& name : timeline.signals.names()) {
        job.timeline.signals[name].resize(job.timeline.seconds.size());
    }
    return job;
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

    const auto is_collecting = [](const SampledSteps::Stack& stack) {
        return stack.kind->is_collecting.has_value();
    };
    // An experiment may have taken up all of the job's end.
    const Period sampled_late{.from =
                                  steps.spans.empty() ? 0 : (1 - late_share) * steps.spans.back().seconds};
    if (const auto late = steps.share_of(is_collecting, sampled_late)) {
        symptoms.shifts["gc_share"] = {steps.share_of(is_collecting, periods.early).value_or(0), *late};
    }
    symptoms.creation_share = steps.share_of(
        [](const SampledSteps::Stack& stack) { return stack.creates_primitive(); }, sampled_late);
    symptoms.met_denormals_later = timeline.mean_of(timeline.signals.at("met_denormals"),
                                                    {onset, onset + late_share * (seconds() - onset)}) == 0;
    symptoms.new_primitives = new_primitives;
    // A trim breaks the memory's course.
    Period untrimmed = last(1 - start_share);
    for (const JudgedTrial& one : trials) {
        const LiveTrial* trial = one.live;
        if (!trial->trimmed_bytes || trial->seconds < start_share * seconds()) continue;
        symptoms.trimmed_bytes = trial->trimmed_bytes;
        untrimmed = {start_share * trial->from_seconds, trial->from_seconds};
    }
    if (seconds() >= shortest_job_seconds) {
        symptoms.read_memory(timeline, untrimmed, is_sudden ? std::optional(onset) : std::nullopt);
    }
    if (symptoms.resident) allow_for_swings(timeline, untrimmed, periods.early, symptoms);
    return symptoms;
}

}  // namespace backlash::analyzers
