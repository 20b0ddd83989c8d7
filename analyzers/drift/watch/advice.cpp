#include "analyzers/drift/watch/advice.hpp"

#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/memory_finding.hpp"
#include "analyzers/drift/watch/sampled_job.hpp"

namespace backlash::analyzers {

WatchAdvice advice_for_watch(const Record& record) {
    constexpr double lately = 0.4;
    constexpr double least_seconds_for_a_trim = 20;  // it breaks the memory's course
    const SampledJob job(record);
    const Symptoms symptoms = job.symptoms_at(lately * job.seconds(), false);
    WatchAdvice advice{is_growing(symptoms.resident) || is_growing(symptoms.in_use)};
    for (const DriftCause& cause : causes::all()) {
        if (cause.live && cause.live->is_worth_trying(symptoms)) advice.trials.push_back(cause.live->what);
    }
    if (is_growing(symptoms.resident) && !symptoms.trimmed_bytes &&
        job.seconds() >= least_seconds_for_a_trim &&
        causes_of_growth(symptoms, nullptr).front().cause == causes::allocator.name) {
        advice.trials.push_back(Intervention::trim);
    }
    return advice;
}

}  // namespace backlash::analyzers
