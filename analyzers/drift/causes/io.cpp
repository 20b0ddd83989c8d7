#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {

const DriftCause io{
    .name = "io",
    .owner = Owner::job,
    .sign = [](const Inquiry& inquiry) { return inquiry.by_gain_in(Activity::io); },
    .fix = "keep histories out of the checkpoint, append to a log and do not rewrite it, or save less often"};

}  // namespace backlash::analyzers::causes
