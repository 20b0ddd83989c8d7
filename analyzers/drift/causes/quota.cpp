#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

Cause judge_quota(const Inquiry& inquiry) {
    const Signal throttled{"throttled", "the cgroup's throttling"};
    return inquiry.reproduced(inquiry.by_share_of_time(throttled), throttled);
}

}  // namespace

const DriftCause quota{.name = "quota",
                       .owner = Owner::machine,
                       .judge = judge_quota,
                       .fix = "use fewer threads, or raise the container's CPU limit"};

}  // namespace backlash::analyzers::causes
