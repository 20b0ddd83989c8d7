#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {

const DriftCause data{.name = "data",
                      .owner = Owner::job,
                      .sign = [](const Inquiry& inquiry) { return inquiry.by_gain_in(Activity::data); },
                      .fix =
                          "look for what the dataset or its transforms keep and go through again, or for "
                          "later samples that are larger"};

}  // namespace backlash::analyzers::causes
