#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

Sign sign_of_memory_pressure(const Inquiry& inquiry) {
    return inquiry.by_share_of_time({"memory_pressure", "the time that tasks stalled for memory"});
}

}  // namespace

const DriftCause memory_pressure{.name = "memory_pressure",
                                 .owner = Owner::machine,
                                 .sign = sign_of_memory_pressure,
                                 .fix = "use a smaller batch, or free memory on the machine"};

}  // namespace backlash::analyzers::causes
