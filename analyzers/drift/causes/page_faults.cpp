#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/causes/memory_cost.hpp"

namespace backlash::analyzers::causes {
namespace {

Sign sign_of_page_faults(const Inquiry& inquiry) {
    Sign sign = inquiry.by_signal(
        {"major_faults", "the number of major page faults in a second", Unit::number}, true);
    sign.least_cost = inquiry.symptoms.rise_of("major_faults") * fast_disk_seconds;
    sign.most_cost = inquiry.symptoms.rise_of("major_faults") * slow_disk_seconds;
    return sign;
}

}  // namespace

const DriftCause page_faults{.name = "page_faults",
                             .owner = Owner::machine,
                             .sign = sign_of_page_faults,
                             .fix =
                                 "free memory so that the job and the files that it maps stay in it, or read "
                                 "the data in order and not through mmap"};

}  // namespace backlash::analyzers::causes
