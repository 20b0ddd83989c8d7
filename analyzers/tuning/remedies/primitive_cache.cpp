#include "analyzers/tuning/remedies/remedies.hpp"

namespace backlash::analyzers::remedies {

JobRemedies primitive_cache(const TunedJob& job) {
    constexpr double notable_share = 0.02;
    if (job.profile.creation_share < notable_share) return {};
    return {{.name = "primitive_cache",
             .summary = "cache eight times as many of oneDNN's primitives, which takes memory",
             .environment = {{"ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192"}, {"LRU_CACHE_CAPACITY", "8192"}}}};
}

}  // namespace backlash::analyzers::remedies
