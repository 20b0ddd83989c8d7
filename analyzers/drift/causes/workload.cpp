#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

Cause judge_workload(const Inquiry& inquiry) {
    if (inquiry.outcomes == nullptr) {
        return judged(Status::not_measurable, {seen::DriftRemark::needs_experiment});
    }
    if (inquiry.outcomes->soak.job.model.empty()) {
        return judged(Status::ruled_out, {seen::DriftRemark::same_numbers});
    }
    // The early state has no denormals either, so it proves something only once flushing them is cleared.
    Cause cause = unless_explained(inquiry.tested({}, Intervention::rewind), denormals, inquiry);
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
                          .judge = judge_workload,
                          .fix = "look for values that take slow paths, such as NaN and infinities",
                          .experiment = Intervention::rewind,
                          .is_worth_trying = is_worth_rewinding};

}  // namespace backlash::analyzers::causes
