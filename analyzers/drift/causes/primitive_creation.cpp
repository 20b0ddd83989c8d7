#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

Cause judge_primitive_creation(const Inquiry& inquiry) {
    // Fixed shapes also help a job that has been creating primitives at the same cost all along.
    Cause cause = inquiry.by_share_of_time({"creation_share", "the share of a step that creates primitives"});
    if (cause.status == Status::not_measurable) return cause;
    const auto creations = inquiry.symptoms.creations();
    if (!creations) return judged(Status::ruled_out, {seen::DriftRemark::no_creation});
    cause.evidence = {*creations};
    return inquiry.tested(cause, Intervention::fixed_shapes);
}

}  // namespace

const DriftCause primitive_creation{
    .name = "primitive_creation",
    .owner = Owner::job,
    .judge = judge_primitive_creation,
    .fix = "pad batches to a few shapes, or raise ONEDNN_PRIMITIVE_CACHE_CAPACITY",
    .experiment = Intervention::fixed_shapes,
    .is_worth_trying = [](const Inquiry& inquiry) { return inquiry.symptoms.creations().has_value(); }};

}  // namespace backlash::analyzers::causes
