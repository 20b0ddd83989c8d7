#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

Cause judge_leak(const Inquiry& inquiry) {
    const Symptoms& symptoms = inquiry.symptoms;
    if (!symptoms.resident && !symptoms.in_use) {
        return judged(Status::not_measurable, {seen::DriftRemark::memory_unread});
    }
    const bool is_in_malloc = is_growing(symptoms.in_use);
    if (!is_in_malloc && (!is_growing(symptoms.resident) || symptoms.grows_unused())) {
        return judged(Status::ruled_out, {seen::DriftRemark::memory_level});
    }
    Cause cause = judged(Status::suspected, {is_in_malloc ? growth_in("in_use_bytes", *symptoms.in_use)
                                                          : growth_in("resident_bytes", *symptoms.resident)});
    if (symptoms.grew_before) {
        cause.status = Status::not_measurable;
        cause.evidence.emplace_back(seen::DriftRemark::grew_before);
    }
    cause = inquiry.tested(cause, Intervention::restart);
    for (const DriftCause* other : {&affinity, &primitive_creation, &allocator}) {
        cause = unless_explained(cause, *other, inquiry);
    }
    return cause;
}

}  // namespace

const DriftCause leak{.name = "leak",
                      .owner = Owner::job,
                      .judge = judge_leak,
                      .fix =
                          "find what each step keeps, with heaptrack or tracemalloc; a list of losses that "
                          "hold their graphs is common",
                      .experiment = Intervention::restart,
                      .is_worth_trying = [](const Inquiry& inquiry) {
                          return inquiry.has_slowed() &&
                                 (inquiry.is_jobs_own || is_growing(inquiry.symptoms.resident));
                      }};

}  // namespace backlash::analyzers::causes
