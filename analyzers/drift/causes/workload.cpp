#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

Sign sign_of_workload(const Inquiry& inquiry) {
    if (inquiry.outcomes != nullptr) {
        if (!inquiry.outcomes->soak.job.model.empty()) return {Sign::Course::unread};
        return {Sign::Course::absent, {seen::DriftRemark::same_numbers}};
    }
    if (!inquiry.symptoms.grows_with_slowdown()) {
        return {Sign::Course::unread, {seen::DriftRemark::needs_experiment}};
    }
    return {.course = Sign::Course::unread,
            .evidence = {seen::DriftRemark::work_may_grow},
            .lead =
                "memory grows as the job slows, so look for something that each step adds to and goes "
                "through again: a list that is summed, or a graph whose state is never detached"};
}

Cause test_workload(Cause cause, const Inquiry& inquiry) {
    // The early state has no denormals either, so it proves something only once flushing them is cleared.
    cause = unless_explained(inquiry.tested(std::move(cause), Intervention::rewind), denormals, inquiry);
    const Cause flushed = denormals.judge(inquiry);
    if (cause.status == Status::confirmed && !(flushed.status == Status::ruled_out && flushed.taken_back)) {
        cause.status = Status::not_measurable;
    }
    return cause;
}

bool is_worth_rewinding(const Inquiry& inquiry) {
    // Denormals can build up in the first second, before the series has an early level.
    return !inquiry.outcomes->soak.job.model.empty() &&
           (inquiry.has_slowed() || inquiry.symptoms.stores_denormals());
}

}  // namespace

const DriftCause workload{.name = "workload",
                          .owner = Owner::job,
                          .sign = sign_of_workload,
                          .test = test_workload,
                          .fix = "look for values that take slow paths, such as NaN and infinities",
                          .experiment = Intervention::rewind,
                          .is_worth_trying = is_worth_rewinding};

}  // namespace backlash::analyzers::causes
