#include "analyzers/drift/watch/advice.hpp"

#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/memory_finding.hpp"
#include "analyzers/drift/watch/grown_code.hpp"

namespace backlash::analyzers {
namespace {

/// A heap may swell for a while and then stay. A trim would make that look like growth to the end.
bool has_long_grown(const SampledJob& job) {
    const SampledJob younger = job.up_to(job.seconds() * 2 / 3);
    return is_growing(younger.symptoms_at(younger.seconds() / 2, false).resident);
}

}  // namespace

WatchAdvice advice_for_watch(const Record& record) {
    constexpr double lately = 0.4;
    constexpr double least_seconds_for_a_trim = 20;  // it breaks the memory's course
    const SampledJob job(record);
    const Symptoms symptoms = job.symptoms_at(lately * job.seconds(), false);
    // Any job grows while it starts.
    constexpr double usual_start_seconds = 30;
    const double begun = job.steps.spans.empty() ? usual_start_seconds : job.steps.spans.front().seconds;
    WatchAdvice advice{job.seconds() >= 2 * begun &&
                       (is_growing(symptoms.resident) || is_growing(symptoms.in_use))};
    // What has a lasting effect would cure the job unseen, if it came before the slowdown.
    constexpr double seconds_without_a_sign = 40;
    for (const DriftCause& cause : causes::all()) {
        if (!cause.live || !cause.live->is_worth_trying(symptoms)) continue;
        if (cause.live->lasts && job.seconds() < seconds_without_a_sign && !find_grown_code(job, record)) {
            continue;
        }
        advice.trials.push_back(cause.live->what);
    }
    if (is_growing(symptoms.resident) && !symptoms.trimmed_bytes &&
        job.seconds() >= least_seconds_for_a_trim &&
        causes_of_growth(symptoms, nullptr).front().cause == causes::allocator.name && has_long_grown(job)) {
        advice.trials.push_back(Intervention::trim);
    }
    return advice;
}

}  // namespace backlash::analyzers
