#include "analyzers/tuning/remedies/remedies.hpp"

namespace backlash::analyzers::remedies {

JobRemedies pinning(const TunedJob& job) {
    // All ranks would take the same cores.
    if (!job.runs_a_team() || job.profile.ranks.size() > 1) return {};
    return {{.name = "pinning",
             .summary = "keep each of OpenMP's threads on a core",
             .environment = {{"OMP_PROC_BIND", "close"}, {"OMP_PLACES", "cores"}}}};
}

}  // namespace backlash::analyzers::remedies
