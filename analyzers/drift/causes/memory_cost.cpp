#include "analyzers/drift/causes/memory_cost.hpp"

#include <algorithm>

#include "analyzers/drift/memory_finding.hpp"

namespace backlash::analyzers::causes {

Sign sign_of_growth(const MemoryCourse& course, const char* amount, const Symptoms& symptoms) {
    Sign sign{symptoms.grew_before ? Sign::Course::there_before : Sign::Course::moved,
              {growth_in(amount, course)}};
    // A machine that runs short while the job grows a little has others to thank for it.
    if (course.grown_bytes >= decisive_share * symptoms.late("resident_bytes")) {
        sign.least_cost = std::max(symptoms.cost_of("memory_pressure"),
                                   symptoms.rise_of("major_faults") * fast_disk_seconds);
    }
    // Stalls begin suddenly, when the memory runs out, however long it has grown.
    constexpr double notable_stalls = 0.05;
    if (sign.least_cost >= notable_stalls) sign.course = Sign::Course::moved;
    return sign;
}

Cause unless_anothers_growth(Cause cause, const DriftCause& own, const Inquiry& inquiry) {
    if (!cause.is_blamed() || !is_growing(inquiry.symptoms.resident)) return cause;
    const std::vector<Cause> of_growth =
        causes_of_growth(inquiry.symptoms, inquiry.outcomes != nullptr ? inquiry.outcomes->release : nullptr);
    const auto same = std::ranges::find(of_growth, own.name, &Cause::cause);
    if (same != of_growth.end() && same->is_blamed()) return cause;
    cause.status = Status::not_measurable;
    cause.evidence.emplace_back(seen::DriftRemark::growth_is_anothers);
    return cause;
}

}  // namespace backlash::analyzers::causes
