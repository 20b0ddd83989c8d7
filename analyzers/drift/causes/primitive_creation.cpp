#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

Sign sign_of_creation(const Inquiry& inquiry) {
    if (inquiry.symptoms.gained) return inquiry.by_gain_in(Activity::creation);
    // Fixed shapes also help a job that has been creating primitives at the same cost all along.
    Sign sign = inquiry.by_share_of_time({"creation_share", "the share of a step that creates primitives"});
    if (sign.course == Sign::Course::unread) return sign;
    const auto creations = inquiry.symptoms.creations();
    if (!creations) return {Sign::Course::absent, {seen::DriftRemark::no_creation}};
    sign.evidence = {*creations};
    return sign;
}

Cause test_creation(Cause cause, const Inquiry& inquiry) {
    return inquiry.tested(std::move(cause), Intervention::fixed_shapes);
}

}  // namespace

const DriftCause primitive_creation{
    .name = "primitive_creation",
    .owner = Owner::job,
    .sign = sign_of_creation,
    .test = test_creation,
    // Not a larger cache: it does nothing for shapes that are new, and takes ever more memory.
    .fix = "pad batches to a few shapes",
    .experiment = Intervention::fixed_shapes,
    .is_worth_trying = [](const Inquiry& inquiry) { return inquiry.symptoms.creations().has_value(); }};

}  // namespace backlash::analyzers::causes
