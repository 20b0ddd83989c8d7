#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/causes/memory_cost.hpp"

namespace backlash::analyzers::causes {
namespace {

Sign sign_of_leak(const Inquiry& inquiry) {
    const Symptoms& symptoms = inquiry.symptoms;
    if (!symptoms.resident && !symptoms.in_use) {
        return {Sign::Course::unread, {seen::DriftRemark::memory_unread}};
    }
    if (is_growing(symptoms.in_use)) return sign_of_growth(*symptoms.in_use, "in_use_bytes", symptoms);
    if (!is_growing(symptoms.resident) || symptoms.grows_unused()) {
        return {Sign::Course::absent, {seen::DriftRemark::memory_level}};
    }
    return sign_of_growth(*symptoms.resident, "resident_bytes", symptoms);
}

bool has_grown_little(const Symptoms& symptoms) {
    constexpr double least_share = 0.1;
    const double grown_bytes = std::max(symptoms.in_use.value_or(MemoryCourse{}).grown_bytes,
                                        symptoms.resident.value_or(MemoryCourse{}).grown_bytes);
    return grown_bytes < least_share * symptoms.late("resident_bytes");
}

Cause test_leak(Cause cause, const Inquiry& inquiry) {
    if (!inquiry.symptoms.resident && !inquiry.symptoms.in_use) return cause;
    cause = inquiry.tested(cause, Intervention::restart);
    if (cause.is_blamed() && has_grown_little(inquiry.symptoms)) {
        cause.status = Status::not_measurable;
        cause.evidence.emplace_back(seen::DriftRemark::growth_is_slight);
    }
    for (const DriftCause* other : {&affinity, &primitive_creation, &allocator}) {
        cause = unless_explained(cause, *other, inquiry);
    }
    return unless_anothers_growth(std::move(cause), leak, inquiry);
}

}  // namespace

const DriftCause leak{.name = "leak",
                      .owner = Owner::job,
                      .sign = sign_of_leak,
                      .test = test_leak,
                      .fix =
                          "find what each step keeps, with heaptrack or tracemalloc; a list of losses that "
                          "hold their graphs is common",
                      .experiment = Intervention::restart,
                      .is_worth_trying = [](const Inquiry& inquiry) {
                          return inquiry.has_slowed() &&
                                 (inquiry.is_jobs_own || is_growing(inquiry.symptoms.resident));
                      }};

}  // namespace backlash::analyzers::causes
