#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

Cause judge_allocator(const Inquiry& inquiry) {
    const Symptoms& symptoms = inquiry.symptoms;
    if (!symptoms.held) return judged(Status::not_measurable, {seen::DriftRemark::memory_unread});
    if (!is_growing(symptoms.held) || is_growing(symptoms.in_use)) {
        return judged(Status::ruled_out, {seen::DriftRemark::free_memory_level});
    }
    // Trimming cannot be undone, so a fresh process is the baseline before it and after it.
    const auto before = inquiry.speedup(Intervention::restart);
    const auto after = inquiry.speedup(Intervention::trim);
    std::optional<Ratio> gain;
    if (before && after) gain = stats::quotient_of(*before, *after);
    return inquiry.tested(judged(symptoms.grew_before ? Status::not_measurable : Status::suspected,
                                 {growth_in("held_bytes", *symptoms.held)}),
                          Intervention::trim, gain);
}

}  // namespace

const DriftCause allocator{
    .name = "allocator",
    .owner = Owner::job,
    .judge = judge_allocator,
    .fix = "reuse buffers of one size, call malloc_trim(0) between epochs, or preload jemalloc or tcmalloc",
    .experiment = Intervention::trim,
    .is_worth_trying = [](const Inquiry& inquiry) {
        return inquiry.has_slowed() && is_growing(inquiry.symptoms.resident);
    }};

}  // namespace backlash::analyzers::causes
