#include "analyzers/tuning/remedies/remedies.hpp"

namespace backlash::analyzers::remedies {

JobRemedies wait_policy(const TunedJob& job) {
    if (!job.runs_a_team()) return {};
    // Threads that spin keep a loader's workers, or other ranks, from the CPUs.
    const bool shares_cpus =
        job.share_of(Phase::data) >= 0.05 || job.profile.ranks.size() > 1 || job.profile.idle_share >= 0.5;
    return {{.name = shares_cpus ? "passive_waits" : "active_waits",
             .summary = shares_cpus ? "let OpenMP's idle threads sleep at once"
                                    : "keep OpenMP's idle threads spinning",
             .environment = {{"OMP_WAIT_POLICY", shares_cpus ? "PASSIVE" : "ACTIVE"}}}};
}

}  // namespace backlash::analyzers::remedies
