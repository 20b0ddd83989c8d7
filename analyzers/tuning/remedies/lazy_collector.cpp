#include "analyzers/tuning/remedies/remedies.hpp"

namespace backlash::analyzers::remedies {

JobRemedies lazy_collector(const TunedJob& job) {
    constexpr double notable_share = 0.01;
    if (job.profile.gc_share < notable_share) return {};
    return {{.name = "lazy_collector",
             .summary = "give Python's collector less to do",
             .code = {"import gc\ngc.set_threshold(100_000)"},
             .model_code = job.has_torch ? "gc.freeze()" : ""}};
}

}  // namespace backlash::analyzers::remedies
