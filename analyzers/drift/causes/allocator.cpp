#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/causes/memory_cost.hpp"

namespace backlash::analyzers::causes {
namespace {

Sign sign_of_allocator(const Inquiry& inquiry) {
    const Symptoms& symptoms = inquiry.symptoms;
    if (!symptoms.held) return {Sign::Course::unread, {seen::DriftRemark::memory_unread}};
    if (!is_growing(symptoms.held) || is_growing(symptoms.in_use)) {
        return {Sign::Course::absent, {seen::DriftRemark::free_memory_level}};
    }
    return sign_of_growth(*symptoms.held, "held_bytes", symptoms);
}

Cause test_allocator(Cause cause, const Inquiry& inquiry) {
    if (!inquiry.symptoms.held) return cause;
    // Trimming cannot be undone, so a fresh process is the baseline before it and after it.
    const auto before = inquiry.speedup(Intervention::restart);
    const auto after = inquiry.speedup(Intervention::trim);
    std::optional<Ratio> gain;
    if (before && after) gain = stats::quotient_of(*before, *after);
    return unless_anothers_growth(inquiry.tested(std::move(cause), Intervention::trim, gain), allocator,
                                  inquiry);
}

}  // namespace

const DriftCause allocator{
    .name = "allocator",
    .owner = Owner::job,
    .sign = sign_of_allocator,
    .test = test_allocator,
    .fix = "reuse buffers of one size, call malloc_trim(0) between epochs, or preload jemalloc or tcmalloc",
    .experiment = Intervention::trim,
    .is_worth_trying = [](const Inquiry& inquiry) {
        return inquiry.has_slowed() && is_growing(inquiry.symptoms.resident);
    }};

}  // namespace backlash::analyzers::causes
