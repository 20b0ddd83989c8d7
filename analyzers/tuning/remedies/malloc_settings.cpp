#include "analyzers/tuning/remedies/remedies.hpp"
#include "base/text.hpp"

namespace backlash::analyzers::remedies {

JobRemedies malloc_settings(const TunedJob& job) {
    if (contains(job.environment.value_or("LD_PRELOAD", ""), "malloc")) return {};
    return {{.name = "malloc_settings",
             .summary = "have malloc keep the memory that each step frees",
             .instead = "allocator",
             .environment = {{"MALLOC_MMAP_THRESHOLD_", "1073741824"},
                             {"MALLOC_TRIM_THRESHOLD_", "17179869184"}}}};
}

}  // namespace backlash::analyzers::remedies
