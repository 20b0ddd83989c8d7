#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

/// A major fault waits for a disk, for a time that no signal gives. It is blamed only if it would explain the
/// slowdown on a fast disk, and cleared only if it would not on a slow one.
Cause judge_page_faults(const Inquiry& inquiry) {
    constexpr double fast_disk_seconds = 1e-4;
    constexpr double slow_disk_seconds = 1e-2;
    const auto explains = [&](double seconds_each) {
        return inquiry.symptoms.rise_of("major_faults") * seconds_each >=
               negligible_share * inquiry.lost_share();
    };
    Cause cause =
        inquiry.by_signal({"major_faults", "the number of major page faults in a second", Unit::number},
                          explains(slow_disk_seconds));
    if (cause.is_blamed() && !explains(fast_disk_seconds)) cause.status = Status::not_measurable;
    return cause;
}

}  // namespace

const DriftCause page_faults{.name = "page_faults",
                             .owner = Owner::machine,
                             .judge = judge_page_faults,
                             .fix =
                                 "free memory so that the job and the files that it maps stay in it, or read "
                                 "the data in order and not through mmap"};

}  // namespace backlash::analyzers::causes
