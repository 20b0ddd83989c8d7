#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

constexpr Signal throttling{"throttled", "the cgroup's throttling"};

}  // namespace

const DriftCause quota{
    .name = "quota",
    .owner = Owner::machine,
    .sign = [](const Inquiry& inquiry) { return inquiry.by_share_of_time(throttling); },
    .test = [](Cause cause,
               const Inquiry& inquiry) { return inquiry.reproduced(std::move(cause), throttling); },
    .fix = "use fewer threads, or raise the container's CPU limit"};

}  // namespace backlash::analyzers::causes
