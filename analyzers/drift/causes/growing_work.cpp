#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

/// Denormals make the same work slower, though only that of a kernel.
Cause test_growing_work(Cause cause, const Inquiry& inquiry) {
    const Symptoms& symptoms = inquiry.symptoms;
    if (cause.is_blamed() && symptoms.gained->is_mostly_in(Phase::backward)) {
        cause.fix =
            "look for a state that is carried from step to step and never detached, so that each backward "
            "pass walks all earlier steps, or for a hook that is registered anew";
    }
    if (!cause.is_blamed() || symptoms.gained->in_kernels_ms < decisive_share * symptoms.gained->total_ms()) {
        return cause;
    }
    const Cause flushed = denormals.judge(inquiry);
    const bool are_confirmed = flushed.status == Status::confirmed && flushed.taken_back >= decisive_share;
    // An optimiser's work stays the same, whatever else the job keeps.
    const bool has_more_to_do =
        symptoms.grows_with_slowdown() && !symptoms.gained->is_mostly_in(Phase::update);
    if (are_confirmed || (flushed.status != Status::ruled_out && !has_more_to_do)) {
        cause.status = are_confirmed ? Status::ruled_out : Status::not_measurable;
        cause.evidence.emplace_back(seen::DriftRemark::may_be_denormals);
        cause.fix.reset();
    }
    return cause;
}

}  // namespace

const DriftCause growing_work{
    .name = "growing_work",
    .owner = Owner::job,
    .sign = [](const Inquiry& inquiry) { return inquiry.by_gain_in(Activity::work); },
    .test = test_growing_work,
    .fix =
        "look there for something that each step adds to and goes through again: a list that is summed, a "
        "tensor that is concatenated, or a hook that is registered anew"};

}  // namespace backlash::analyzers::causes
