#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

constexpr double least_collecting = 0.04;

}  // namespace

const DriftCause gc{
    .name = "gc",
    .owner = Owner::job,
    .sign = [](const Inquiry& inquiry) { return inquiry.by_gain_in(Activity::gc); },
    .fix =
        "keep fewer objects alive, collect less often, or hide those that stay from the collector with "
        "gc.freeze()",
    .live = LiveExperiment{
        Intervention::freeze,
        [](const Symptoms& symptoms) { return symptoms.late("gc_share") >= least_collecting; },
        [](const LiveTrial&) -> std::string {
            return "import gc\ngc.freeze()  # after each step; a cycle that is alive then is never freed";
        }}};

}  // namespace backlash::analyzers::causes
